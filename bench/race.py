"""What building.py, first_result.py and repeatability.py share: one problem, and timed runs.

Every run is a whole process with the drivers' caches off. One that fails or overruns is reported,
and the benchmark goes on with what is left. Needs numpy, pyopencl and kernel-tuner.
"""

import argparse
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from race_problem import Json, Problem, Variant

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("CLPROBE_BUILD", "build")).resolve()
CACHES_OFF = {"CUDA_CACHE_DISABLE": "1", "POCL_KERNEL_CACHE": "0", "PYOPENCL_NO_CACHE": "1"}


def say(text: str) -> None:
    print(text, flush=True)


def verdict(text: str, met: bool) -> bool:
    say(f"{text}: {'met' if met else 'MISSED'}")
    return met


def describe(variant: Variant) -> str:
    return ",".join(f"{name}={value}" for name, value in variant.items())


def whole_lines(path: Path) -> list[Json]:
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.split("\n")[:-1]]


@dataclass
class Run:
    ok: bool
    wall_s: float
    output: str
    lines: list[Json] = field(default_factory=list)  # our journal, or the peer's results

    def json(self) -> Json:
        return dict(json.loads(self.output)) if self.ok else {}


# Knobs for thin matrices and for ranges of shapes. Kernel Tuner needs each side of a work-group to
# be one parameter, which SLICES would break.
FIXED = {"SLICES": 1, "FILL": 0, "GENERAL": 0}


def narrow(spec: Json, size: int) -> None:
    """Leaves of any release's gemm template what all tuners can search alike, from a cold start."""
    for key in "start", "hints":
        spec.pop(key, None)
    spec["shape"] = dict.fromkeys("mnk", size)
    # Kernel Tuner times one launch, so variants of several launches are left out for both.
    spec["constraints"].append("SPLIT_K == 1")
    spec["params"] |= {name: [value] for name, value in FIXED.items() if name in spec["params"]}
    spec["steps"][0]["local"] = ["WX", "WY"]
    for seed, arg in enumerate(spec["args"]):
        if arg["name"] in ("a", "b"):
            arg["fill"] = {"random": [-1, 1], "seed": seed << 32}


class Race:
    """The gemm template at one shape on one device, copied to a scratch folder."""

    build = BUILD

    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.folder, self.device, self.runs = folder, options.device, 0
        for path in HERE.parent.glob("templates/*/*"):
            shutil.copy(path, folder)
        probed = self.run("clprobe", [BUILD / "bin/clprobe", "--device", self.device], 60)
        if not probed.ok:
            raise SystemExit(1)
        (folder / "hw.json").write_text(probed.output)
        self.spec: Json = json.loads((folder / "gemm.json").read_text())
        entries = json.loads((folder / self.spec.pop("hints")).read_text())["hints"]
        hinted = [each["params"] for entry in entries for each in entry["variants"]]
        self.hinted: list[Variant] = [each for each in hinted if each | FIXED == each]
        narrow(self.spec, options.shape)
        (folder / "gemm.json").write_text(json.dumps(self.spec))
        self.problem = Problem(folder)
        self.problem.write_data()
        self.size: int = self.space()["valid"]
        greeting = self.peer({"do": "greet"}, 60).lines
        say(
            f"gemm at {options.shape} cubed, {self.size} variants, on {self.problem.hw.device.name}"
            f"; {len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}"
            f"; Kernel Tuner {greeting[0]['version'] if greeting else 'DOES NOT WORK'}"
        )

    def run(self, label: str, command: list[Any], timeout_s: float, **variables: str) -> Run:
        scratch = Path(tempfile.mkdtemp(dir=self.folder))
        caches = dict.fromkeys(("POCL_CACHE_DIR", "XDG_CACHE_HOME"), str(scratch))
        with (scratch / "out").open("w") as out, (scratch / "err").open("w") as err:
            began = time.monotonic()
            process = subprocess.Popen(
                list(map(str, command)),
                cwd=scratch,
                env=os.environ | CACHES_OFF | caches | variables,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            try:
                ending = f"exited with {process.wait(timeout_s)}"
            except subprocess.TimeoutExpired:
                ending = f"was stopped after {timeout_s:.0f} s"
            finally:
                wall_s = time.monotonic() - began
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        ok = process.wait() == 0
        if not ok:
            say(f"{label} {ending}\n{(scratch / 'err').read_text(errors='replace')[-600:]}".strip())
        return Run(ok, wall_s, (scratch / "out").read_text(errors="replace"))

    def fresh_path(self, suffix: str) -> Path:
        self.runs += 1
        return self.folder / f"run{self.runs}{suffix}"

    def spec_path(self, changes: Json | None) -> Path:
        path = self.fresh_path(".json")
        path.write_text(json.dumps(self.spec | (changes or {})))
        return path

    def space(self, *flags: Any, changes: Json | None = None) -> Json:
        command = [self.build / "bin/cltuner", "space", self.spec_path(changes), *flags]
        run = self.run("cltuner space", [*command, "--hw", self.folder / "hw.json"], 60)
        if not run.ok:
            raise SystemExit(1)
        return run.json()

    def tune(self, *flags: Any, timeout_s: float, changes: Json | None = None) -> Run:
        """Runs `cltuner tune` on a fresh store, with `changes` to the spec."""
        store = self.fresh_path(".records")
        command = [self.build / "bin/cltuner", "tune", self.spec_path(changes), "--json", *flags]
        run = self.run(
            "cltuner", [*command, "--device", self.device, "--records", store], timeout_s
        )
        lines = (line for path in store.rglob("*.jsonl") for line in whole_lines(path))
        run.lines = [line for line in lines if "params" in line]
        return run

    def peer(self, job: Json, timeout_s: float) -> Run:
        job_path, results = self.fresh_path(".json"), self.fresh_path(".jsonl")
        job_path.write_text(json.dumps(job | {"space": self.size}))
        command = [sys.executable, HERE / "race_peer.py", self.folder, job_path, results]
        label = "the neutral timing" if job["do"] == "retime" else "Kernel Tuner"
        run = self.run(label, command, timeout_s, **self.peer_drivers())
        run.lines = whole_lines(results)
        if job["do"] == "tune":  # it runs its first variant twice, to warm up
            run.lines = list({describe(line["params"]): line for line in run.lines}.values())
        return run

    def peer_drivers(self) -> dict[str, str]:
        """PyOpenCL's own loader may not read OCL_ICD_FILENAMES, but it reads a vendors folder."""
        names = [name for name in os.environ.get("OCL_ICD_FILENAMES", "").split(":") if name]
        if not names:
            return {}
        vendors = self.fresh_path(".vendors")
        vendors.mkdir()
        usual = Path(os.environ.get("OCL_ICD_VENDORS", "/etc/OpenCL/vendors"))
        names += [path.read_text().strip() for path in usual.glob("*.icd")]
        for index, name in enumerate(dict.fromkeys(names)):
            (vendors / f"{index}.icd").write_text(name + "\n")
        return {"OCL_ICD_VENDORS": str(vendors)}

    def retime(self, variants: dict[str, Variant], seconds: float = 2) -> dict[str, float]:
        """Milliseconds for each label, from one neutral process. Empty if that fails."""
        distinct = [v for i, v in enumerate(variants.values()) if v not in [*variants.values()][:i]]
        if not distinct:
            return {}
        job = {"do": "retime", "variants": distinct, "seconds": seconds}
        run = self.peer(job, 15 + seconds + 6 * len(distinct))
        if not run.ok:
            return {}
        say(f"Timed again, interleaved, {run.lines[0]['launches']} launches each:")
        lines = {label: run.lines[distinct.index(v)] for label, v in variants.items()}
        best_ms = min(line["time_ms"] for line in run.lines)
        for label, line in lines.items():
            say(
                f"  {label:<18}{line['time_ms']:9.4f} ms {line['time_ms'] / best_ms - 1:+7.2%}"
                f"  (quartiles {line['spread']:.1%} apart)"
            )
        return {label: line["time_ms"] for label, line in lines.items()}


def summarise(run: Run) -> str:
    """Our outcomes, and where the wall time went."""
    summary = run.json()
    if not summary:
        return f"{len(run.lines)} trials, unfinished"
    counts = ", ".join(f"{n} {name}" for name, n in summary["variants"].items() if n)
    times = ", ".join(
        f"{name[:-3].replace('_', ' ')} {ns / 1e9:.1f}" for name, ns in summary["time"].items()
    )
    return f"{counts}; {summary['workers']} workers; seconds: {times}"


def parser(description: str | None, shape: int) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    result.add_argument("--device", default="0", help="as for cltuner")
    result.add_argument("--shape", type=int, default=shape, help="m, n and k")
    return result


def main(
    options: argparse.Namespace, benchmark: Callable[[Race, argparse.Namespace], bool]
) -> None:
    """Exits with 1 if a target is missed or could not be measured."""
    began = time.monotonic()
    # So that `timeout` too ends the run in flight and removes the folder.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory() as folder:
        met = benchmark(Race(options, Path(folder)), options)
    say(f"({time.monotonic() - began:.0f} s in all)")
    sys.exit(0 if met else 1)
