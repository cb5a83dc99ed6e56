"""Does a wrong kernel ever get served? python3 bench/mutation.py [--count 300] [--results FILE]

Changes one token of a template's source: a bound, an index, a barrier or an operator. A mutant
counts if it compiles, and to other code than the original. `cltuner build` gets it at one round
shape, on PoCL. If a record comes of it, mutation_oracle.py runs it at each of 20 shapes where the
library serves it, on PoCL and under Oclgrind, and compares with NumPy. It must be wrong at none.

Needs clang, Oclgrind and PyOpenCL. A run resumes from its results.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import audit_subjects as subjects
from audit_subjects import Json

# Each gives one variant, whose path through the kernel the constraint picks.
PATHS = [
    ("gemm", "GENERAL and STAGES == 2 and SLICES == 1 and FILL == 0 and SPLIT_K == 2"),
    ("gemm", "not GENERAL and STAGES == 1 and SLICES == 2 and FILL and VEC > 1"),
    ("gemm", "GENERAL and STAGES == 0 and SWIZZLE == 4 and VEC > 1"),
    ("conv2d", "GENERAL and STAGES == 1 and not IMAGE and SPLIT_K > 1"),
    ("conv2d", "not GENERAL and STAGES == 0 and IMAGE"),
    ("gemv", "GENERAL and SPLIT > 1 and VEC == 4 and FLIGHT == 2 and ROWS == 2"),
    ("reduce", "VEC == 4 and FLIGHT == 2 and PER_ITEM == 4"),
    ("resize", "WEIGHTS == 1 and not SEPARATE and ROWS == 2"),
    ("resize", "WEIGHTS == 2 and not SEPARATE and ROWS == 1"),
    ("resize", "SEPARATE"),
    ("softmax", "HELD == 2 and VEC == 4 and WX == 16"),
    ("transpose", "GENERAL and STAGE and VEC == 4 and TILE_X * TILE_Y <= 1024"),
]
# Small tiles build and simulate quickly.
SMALL = {"gemm": " and TM * TN * BK <= 32", "conv2d": " and TM * TN * BK <= 32"}
# The most that each variable gets in the oracle's shapes.
LARGEST = {
    "gemm": {"m": 40, "n": 40, "k": 90},
    "conv2d": {"batch": 3, "height": 9, "width": 9, "in_channels": 9, "out_channels": 24}
    | {"kernel_h": 4, "kernel_w": 4, "stride": 3, "padding": 2},
    "gemv": {"m": 20, "n": 1200},
    "reduce": {"n": 20000},
    "resize": {"in_rows": 30, "in_cols": 40, "out_rows": 20, "out_cols": 40, "chans": 4},
    "softmax": {"rows": 10, "cols": 400},
    "transpose": {"rows": 50, "cols": 80},
}
SHAPE_COUNT = 20

CHANGES = {
    "<": ["<="],
    "<=": ["<"],
    ">": [">="],
    ">=": [">"],
    "==": ["!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "/": ["%", "*"],
    "%": ["/"],
    "+=": ["-=", "="],
    "&&": ["||"],
    "||": ["&&"],
    "min": ["max"],
    "max": ["min"],
    "fmax": ["fmin"],
    "barrier": ["mem_fence"],
    "CLK_LOCAL_MEM_FENCE": ["CLK_GLOBAL_MEM_FENCE"],
    "get_local_id": ["get_global_id"],
    "get_group_id": ["get_local_id"],
}
TOKEN = re.compile(r"/\*.*?\*/|[\w.]+|<<|>>|\+\+|--|->|&&|\|\||[-+*/<>=!]=|\S", re.S)
# With its optimiser, which is several times faster and under which --uninitialized cries wolf.
OCLGRIND = {
    "OCL_ICD_VENDORS": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "OCLGRIND_DATA_RACES": "1",
    "OCLGRIND_BUILD_OPTIONS": "-Drestrict= -Dinline= -Dalways_inline=noinline",
    "OCLGRIND_MAX_ERRORS": "20",
}


class Subject:
    """One variant of one template, in a folder where its source can be changed."""

    def __init__(self, folder: Path, name: str, path: str) -> None:
        self.folder, self.name = folder, name
        self.spec = subjects.copy_template(name, folder, True, path + SMALL.get(name, ""))
        (self.params,) = subjects.sample(folder, 1, 1)
        self.macros = self.macros_at(self.spec["shape"])
        self.shapes = self.choose_shapes()
        self.original = self.compile("-O1", "-S", "-emit-llvm")
        assert self.original, f"{name} does not compile with clang"
        self.mutants = self.list_mutants()

    def macros_at(self, shape: Json) -> str:
        names = subjects.variables(self.spec, shape, self.params)
        defines = {
            key: eval(str(text), names) for key, text in self.spec.get("defines", {}).items()
        }
        values = (self.params | defines).items()
        return "".join(
            f"#define {key} {int(value)}\n" for key, value in values if value is not None
        )

    def fits(self, shape: Json) -> bool:
        try:
            names = subjects.variables(self.spec, shape, self.params)
        except ZeroDivisionError:
            return False
        holds = all(eval(constraint, names) for constraint in self.spec["constraints"])
        return holds and self.macros_at(shape) == self.macros

    def choose_shapes(self) -> list[Json]:
        """The tuned one, and seeded ones that the unchanged variant serves."""
        tuned, draw = self.spec["shape"], random.Random(self.name)
        shapes = [tuned]
        while len(shapes) < SHAPE_COUNT:
            shape = dict(tuned)
            for key, most in LARGEST[self.name].items():
                values = (
                    draw.choice([draw.randint(0, most), int(most ** draw.random())])
                    for _ in range(8)
                )
                shape[key] = next((x for x in values if self.fits(shape | {key: x})), shape[key])
            if shape not in shapes:
                shapes.append(shape)
        return shapes

    def compile(self, *flags: str) -> str | None:
        source = f'{self.macros}#include "{self.spec["source"]}"\n'
        words = ["clang", "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-w", "-I.", *flags]
        done = subprocess.run(
            [*words, "-o-", "-"], input=source, cwd=self.folder, capture_output=True, text=True
        )
        return None if done.returncode else done.stdout

    def live_lines(self) -> set[tuple[str, int]]:
        """Those that the preprocessor keeps."""
        lines, file, number = set(), "", 0
        for line in (self.compile("-E", "-dD") or "").splitlines():
            if mark := re.match(r'# (\d+) "(?:\./)?(.*)"', line):
                number, file = int(mark[1]), mark[2]
                continue
            if line.strip() and "/" not in file and file.endswith((".cl", ".clh")):
                lines.add((file, number))
            number += 1
        return lines

    def list_mutants(self) -> Iterator[tuple[str, int, str, str]]:
        """(file, offset, old token, new token) in a seeded order, with the few barriers first."""
        live, found = self.live_lines(), []
        for file in sorted({file for file, _ in live}):
            text = (self.folder / file).read_text()
            for token in TOKEN.finditer(text):
                old = token[0]
                if (file, text.count("\n", 0, token.start()) + 1) in live:
                    changes = [str(int(old) + 1)] if old.isdigit() else CHANGES.get(old, [])
                    found += [(file, token.start(), old, new) for new in changes]
        random.Random(1).shuffle(found)
        return iter(sorted(found, key=lambda mutant: mutant[2] != "barrier"))

    def ask_oracle(self, shapes: list[Json], binary: str | None) -> dict[int, str]:
        """For each shape that ran, what was wrong, or an empty text."""
        question = {
            "params": self.params,
            "macros": self.macros,
            "shapes": shapes,
            "binary": binary,
        }
        (self.folder / "question.json").write_text(json.dumps(question))
        oracle = Path(__file__).with_name("mutation_oracle.py")
        env = (
            os.environ
            | ({} if binary else OCLGRIND)
            | {"PYTHONWARNINGS": "ignore", "PYOPENCL_NO_CACHE": "1"}
        )
        words = ["timeout", "300", sys.executable, str(oracle), str(self.folder)]
        done = subprocess.run(words, env=env, capture_output=True, text=True, errors="replace")
        _, *parts = re.split(r"^shape (\d+)\n", done.stderr, flags=re.M)
        assert parts, f"the oracle ran no shape: {done.stderr}"
        said = zip(parts[::2], parts[1::2], strict=True)
        return {
            int(index): "" if text == "right\n" else text.strip()[:300] or "NumPy disagrees"
            for index, text in said
        }

    def judge(self) -> Json:
        """Of the source as it is now."""
        record, warnings = subjects.build(self.folder, self.params, timeout_s=10)
        if not record:
            stopped_by = "audit" if "fails its audit" in warnings else "search's check"
            return {"verdict": f"stopped by the {stopped_by}", "why": warnings[:300]}
        faults = self.ask_oracle(self.shapes, record["binary"])
        served = [self.shapes[index] for index in faults]
        said = list(faults.values())
        if not any(said):
            said = list(self.ask_oracle(served, None).values())
        wrong = [
            {"shape": shape, "why": why} for shape, why in zip(served, said, strict=False) if why
        ]
        bound = "will serve only" in warnings
        verdict = "SERVED WRONG" if wrong else "restricted by the audit" if bound else "harmless"
        return {
            "verdict": verdict,
            "served": len(served),
            "wrong": wrong[:2],
            "why": warnings[:300],
        }

    def try_next(self, known: set[str]) -> Json | None:
        """Judges the next mutant that counts. An empty result is one of an earlier run."""
        for file, offset, old, new in self.mutants:
            path = self.folder / file
            text = path.read_text()
            line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
            label = f"{self.folder.name} {file}:{line}:{column} {old} to {new}"
            if label in known:
                return {}
            try:
                path.write_text(text[:offset] + new + text[offset + len(old) :])
                if self.compile("-O1", "-S", "-emit-llvm") not in (None, self.original):
                    return {"mutant": label, **self.judge()}
            finally:
                path.write_text(text)
        return None


def run(scratch: Path, count: int, results: Path) -> None:
    known = {result["mutant"] for result in subjects.read_lines(results)}
    pool = [Subject(scratch / f"{name}-{i}", name, path) for i, (name, path) in enumerate(PATHS)]
    originals = list(pool)
    while len(known) < count and pool:
        subject = pool.pop(0)
        result = subject.try_next(known)
        if result is not None:
            pool.append(subject)
        if result:
            known.add(result["mutant"])
            subjects.append_line(results, result)
            print(result["mutant"], result["verdict"], sep=": ", flush=True)
    for subject in originals:
        control = subject.judge()
        print(subject.folder.name, "unchanged", control, sep=": ", flush=True)
        assert (control["verdict"], control.get("served")) == ("harmless", SHAPE_COUNT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--results", type=Path, default=Path("mutation.jsonl"))
    options = parser.parse_args()
    if not shutil.which("oclgrind") or not shutil.which("clang"):
        sys.exit("Oclgrind and clang must be installed")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["POCL_CACHE_DIR"] = f"{scratch}/cache"
        run(Path(scratch), options.count, options.results)
    verdicts = Counter(result["verdict"] for result in subjects.read_lines(options.results))
    for verdict, count in verdicts.most_common():
        print(f"{count:5} {verdict}")
    return int(verdicts["SERVED WRONG"] > 0 or verdicts.total() < options.count)


if __name__ == "__main__":
    sys.exit(main())
