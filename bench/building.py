"""Variants tuned a second when builds are shared: ours, release 1's, and Kernel Tuner's.

    python3 bench/building.py --release1 DIR --kernel-tuner          a GPU
    python3 bench/building.py --release1 DIR --shape 128 --scale 0.05   PoCL, without targets

DIR is a build of release 1. Both releases get the same variants, and each its own gemm template:

    gemm     an exhaustive search of a part of the template's space, with every SWIZZLE: 2.5 times
    small    an exhaustive search of small_gemm.cl at 64 cubed, all of different code: 3 times
    random   throughput.py's random list, which has little to share: no slower, within 5% of noise

Each rate is over the whole process, with the reference, the finals and our audit. Kernel Tuner
tries a random part of the same variants, since it builds them one by one. It needs pyopencl and
kernel-tuner; the rest needs only numpy.
"""

import argparse
import json
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import race
import throughput
from race import Race, Run, say
from race_problem import Json, Problem

TARGETS = {"gemm": 2.5, "small": 3, "random": 0.95}
SIZES = {"gemm": 1500, "small": 8192, "random": 1000}
# The parameters that decide a gemm variant's code. None is over 32.
TILING = ["WX", "WY", "TM", "TN", "LANES_N", "BK", "VEC", "STAGES", "PAD", "ASYNC", "ZIGZAG"]


class Side(Race):
    """One release's programs and its gemm template, in a folder of their own."""

    def __init__(self, name: str, build: Path, options: argparse.Namespace, folder: Path) -> None:
        self.name, self.build, self.folder = name, build.resolve(), folder
        self.device, self.runs = options.device, 0
        folder.mkdir()
        init = self.run("init", [self.build / "bin/cltuner", "init", "--from", "gemm"], 60)
        if not init.ok:
            raise SystemExit(1)
        for path in [*folder.glob("*/gemm*"), *folder.glob("*/*.clh")]:
            shutil.copy(path, folder)
        shutil.copy(race.HERE / "small_gemm.cl", folder)
        self.template: Json = json.loads((folder / "gemm.json").read_text())
        race.narrow(self.template, options.shape)


def small_spec(template: Json, count: int) -> Json:
    sizes = {"WX": [4, 8, 16, 32], "WY": [1, 2, 4, 8], "ROWS": [1, 2], "COLS": [1, 2]}
    step = {
        "kernel": "gemm",
        "global": ["round_up(ceil_div(n, COLS), WX)", "round_up(ceil_div(m, ROWS), WY)"],
        "local": ["WX", "WY"],
        "args": ["c", "a", "b", "rows", "cols", "depth"],
    }
    return {
        "name": "small_gemm",
        "source": "small_gemm.cl",
        "shape": dict.fromkeys("mnk", 64),
        "params": sizes | {"SKEW": list(range(max(1, count // 64)))},
        "constraints": [],
        "args": [arg for arg in template["args"] if arg["name"] in step["args"]],
        "steps": [step],
        "reference": template["reference"],
        "tolerance": template["tolerance"],
    }


def choose_tilings(side: Side, count: int, seed: int) -> list[str]:
    """Constraints that leave about `count` variants: seeded tilings, each with every SWIZZLE."""
    side.spec = side.template | {"params": side.template["params"] | {"SWIZZLE": [1]}}
    tilings = count // len(side.template["params"]["SWIZZLE"])
    chosen = side.space("--sample", max(1, tilings), "--seed", seed)["variants"]
    codes = [sum(each[name] * 33**i for i, name in enumerate(TILING)) for each in chosen]
    code = " + ".join(f"{name} * {33**i}" for i, name in enumerate(TILING))
    return [f"{code} in {codes}"]


def our_run(side: Side, flags: list[object], timeout_s: float) -> tuple[float, Run]:
    run = side.tune(*flags, timeout_s=timeout_s)
    tried = {race.describe(line["params"]) for line in run.lines if line["outcome"] != "rejected"}
    rate = len(tried) / run.wall_s
    builds = run.json().get("builds", "?")
    say(f"{side.name:<13} {len(tried):5} in {run.wall_s:6.1f} s = {rate:6.2f} a second")
    say(f"  {builds} builds; {race.summarise(run)}")
    return rate, run


def peer_rate(side: Side, run: Run, options: argparse.Namespace) -> float:
    (side.folder / "gemm.json").write_text(json.dumps(side.spec))
    side.problem = Problem(side.folder)
    side.problem.write_data()
    side.size = side.space()["valid"]
    variants = sorted((line["params"] for line in run.lines), key=race.describe)
    return throughput.peer_rate(side, options, variants)


def compare(name: str, sides: list[Side], options: argparse.Namespace) -> bool:
    count = round(SIZES[name] * options.scale)
    chosen = choose_tilings(sides[0], count, options.seed) if name == "gemm" else []
    strategy: list[object] = ["random", "--budget", count] if name == "random" else ["exhaustive"]
    say(f"{name}:")
    results = []
    for side in sides:
        spec = small_spec(side.template, count) if name == "small" else side.template
        side.spec = spec | {"constraints": spec["constraints"] + chosen}
        flags = ["--seed", options.seed, "--strategy", *strategy]
        results.append(our_run(side, flags, options.timeout))
    ours, run = results[0]
    if options.kernel_tuner and (theirs := peer_rate(sides[0], run, options)):
        say(f"{ours / theirs:.1f} times Kernel Tuner")
    if len(sides) == 1 or not results[1][0]:
        return len(sides) == 1 and run.ok
    ratio = ours / results[1][0]
    return race.verdict(
        f"{ratio:.2f} times release 1; at least {TARGETS[name]}", run.ok and ratio >= TARGETS[name]
    )


def benchmark(options: argparse.Namespace, folder: Path) -> bool:
    builds = {"cltuner": race.BUILD, "release 1": options.release1}
    sides = [
        Side(name, build, options, folder / name.replace(" ", ""))
        for name, build in builds.items()
        if build
    ]
    probed = sides[0].run("clprobe", [race.BUILD / "bin/clprobe", "--device", options.device], 60)
    (sides[0].folder / "hw.json").write_text(probed.output)
    return probed.ok and all([compare(name, sides, options) for name in options.only])


if __name__ == "__main__":
    parser = race.parser(__doc__, shape=4096)
    parser.add_argument("--release1", type=Path, metavar="DIR", help="a build of release 1")
    parser.add_argument("--kernel-tuner", action="store_true")
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--scale", type=float, default=1, help="of the numbers of variants")
    parser.add_argument("--peer-variants", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=300, help="for each run")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the specs and stores here")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        sys.exit(0 if benchmark(arguments, work) else 1)
