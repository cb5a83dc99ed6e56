"""Variants tuned a second: ours, release 1's, and Kernel Tuner's.

    python3 bench/building.py --release1 DIR                          a GPU
    python3 bench/building.py --shape 512 --only random --scale 0.05  PoCL

DIR is a build of release 1. Both releases get the same variants, and each its own gemm template:

    small    an exhaustive search of small_gemm.cl, all of different code: 3 times
    looped   the same for looped_gemm.cl, where less of a build is the fixed cost: no slower
    gemm     an exhaustive search of a part of the template's space, with every SWIZZLE: 2.5 times
    random   a seeded random list from all of it, which shares little: no slower

Each rate is over the whole process, with the reference, the finals and our audit. Kernel Tuner
builds variants one by one, so it tries a random few of the same, and its rate leaves out its start.
It is handed the right answer ready-made.

The ceiling only builds each variant alone, on every core. PoCL makes its machine code at the first
launch, which the ceiling leaves out and which takes half of the workers' time.
"""

import argparse
import json
import math
import os
import random
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import race
from race import Race, say
from race_problem import Json, Problem, Variant


@dataclass
class Plan:
    variants: int
    peer_variants: int
    target: float  # our rate over release 1's


# Starting and the finals take seconds, so shorter searches show smaller gains. `random` has the
# length of release 1's own benchmark.
PLANS = {
    "small": Plan(12288, 16, 3),
    "looped": Plan(2048, 16, 1),
    "gemm": Plan(3000, 4, 2.5),
    "random": Plan(1000, 4, 1),
}
# Our workers start sooner for these, so the ceiling gets them too.
ONE_QUEUE = {"CUDA_DEVICE_MAX_CONNECTIONS": "1", "CUDA_DEVICE_MAX_COPY_CONNECTIONS": "1"}
# The parameters that decide a gemm variant's code. None is over 32.
TILING = ["WX", "WY", "TM", "TN", "LANES_N", "BK", "VEC", "STAGES", "PAD", "ASYNC", "ZIGZAG"]


class Side(Race):
    """One release's programs and its gemm template, in a folder of their own."""

    def __init__(self, name: str, build: Path, options: argparse.Namespace, folder: Path) -> None:
        self.name, self.build, self.folder = name, build.resolve(), folder
        self.device, self.runs = options.device, 0
        self.data_shape: Json | None = None
        folder.mkdir()
        init = self.run("init", [self.build / "bin/cltuner", "init", "--from", "gemm"], 60)
        if not init.ok:
            raise SystemExit(1)
        for path in [*folder.glob("*/gemm*"), *folder.glob("*/*.clh")]:
            shutil.copy(path, folder)
        for path in race.HERE.glob("*_gemm.cl"):
            shutil.copy(path, folder)
        self.template: Json = json.loads((folder / "gemm.json").read_text())
        race.narrow(self.template, options.shape)


def plain_spec(name: str, template: Json, count: int) -> Json:
    """The spec of small_gemm.cl or looped_gemm.cl, with about `count` variants."""
    looped = name == "looped"
    sizes = {"WX": [4, 8, 16, 32], "WY": [1, 2, 4, 8]}
    sizes |= {"ROWS": [1, 2], "COLS": [1, 2]} if looped else {}
    width, height = ("ceil_div(n, COLS)", "ceil_div(m, ROWS)") if looped else ("n", "m")
    skews = max(1, count // math.prod(map(len, sizes.values())))
    step = {
        "kernel": "gemm",
        "global": [f"round_up({width}, WX)", f"round_up({height}, WY)"],
        "local": ["WX", "WY"],
        "args": ["c", "a", "b", "rows", "cols", "depth"],
    }
    return {
        "name": f"{name}_gemm",
        "source": f"{name}_gemm.cl",
        "shape": {"m": 64, "n": 64, "k": 64 if looped else 8},
        "params": sizes | {"SKEW": list(range(skews))},
        "constraints": [] if looped else ["k == 8"],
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


@dataclass
class Result:
    spec: Json
    variants: list[Variant]
    rate: float
    ok: bool


def say_rate(name: str, count: int, wall_s: float) -> float:
    say(f"{name:<13} {count:5} in {wall_s:6.1f} s = {count / wall_s:6.2f} a second")
    return count / wall_s


def search(side: Side, flags: list[object], timeout_s: float) -> Result:
    run = side.tune(*flags, timeout_s=timeout_s)
    tried = {
        race.describe(t["params"]): t["params"] for t in run.lines if t["outcome"] != "rejected"
    }
    rate = say_rate(side.name, len(tried), run.wall_s)
    say(f"  {run.json().get('builds', '?')} builds; {race.summarise(run)}")
    # The journal's order depends on the workers' speed.
    return Result(side.spec, [tried[key] for key in sorted(tried)], rate, run.ok)


def compare_releases(name: str, sides: list[Side], options: argparse.Namespace) -> Result:
    """Ours, which is ok if it meets the target."""
    plan = PLANS[name]
    count = round(plan.variants * options.scale)
    chosen = choose_tilings(sides[0], count, options.seed) if name == "gemm" else []
    strategy: list[object] = ["random", "--budget", count] if name == "random" else ["exhaustive"]
    say(f"{name}:")
    results = []
    for side in sides:
        is_plain = name in ("small", "looped")
        spec = plain_spec(name, side.template, count) if is_plain else side.template
        side.spec = spec | {"constraints": spec["constraints"] + chosen}
        flags = ["--seed", options.seed, "--strategy", *strategy]
        results.append(search(side, flags, options.timeout))
    ours = results[0]
    for old in results[1:]:
        ratio = ours.rate / old.rate if old.rate else 0
        ours.ok = race.verdict(
            f"{ratio:.2f} times release 1; at least {plan.target}",
            ours.ok and old.ok and ratio >= plan.target,
        )
    return ours


def peer_rate(side: Side, variants: list[Variant], options: argparse.Namespace) -> float:
    run = side.peer({"do": "tune", "variants": variants, "seed": options.seed}, options.timeout)
    spent = {
        name: sum(line[f"{name}_time"] for line in run.lines) / 1e3
        for name in ("compile", "verification", "benchmark")
    }
    working_s = sum(spent.values())
    if not working_s:
        return 0
    rate = say_rate("Kernel Tuner", len(run.lines), working_s)
    say(
        f"  {sum(line['time_ms'] is None for line in run.lines)} failed; seconds: "
        + "".join(f"{name} {seconds:.1f}, " for name, seconds in spent.items())
        + f"left out {run.wall_s - working_s:.1f}"
    )
    return rate


def ceiling_rate(side: Side, variants: list[Variant], options: argparse.Namespace) -> float:
    problem = side.problem
    paths = [side.fresh_path(".cl") for _ in variants]
    for path, variant in zip(paths, variants, strict=True):
        path.write_text(problem.program(variant))
    place = [problem.hw.platform_index, problem.hw.device_index, len(os.sched_getaffinity(0))]
    command = [race.BUILD / "tests/bench_ceiling", *place, " ".join(problem.options), *paths]
    run = side.run("the ceiling", command, options.timeout, **ONE_QUEUE)
    built = int(run.output.split()[-1]) if run.ok else 0
    if not built:
        return 0
    rate = say_rate("Building only", len(variants), run.wall_s)
    say(f"  {len(variants) - built} failed; {place[-1]} processes")
    return rate


def compare_others(name: str, side: Side, ours: Result, options: argparse.Namespace) -> bool:
    """False if Kernel Tuner gives no rate."""
    say(f"{name}:")
    side.spec = ours.spec
    (side.folder / "gemm.json").write_text(json.dumps(side.spec))
    side.problem = Problem(side.folder)
    if side.data_shape != side.spec["shape"]:
        side.problem.write_data()
        side.data_shape = side.spec["shape"]
    side.size = side.space()["valid"]
    count = min(options.peer_variants or PLANS[name].peer_variants, len(ours.variants))
    theirs = peer_rate(side, random.Random(options.seed).sample(ours.variants, count), options)
    if theirs:
        say(f"{ours.rate / theirs:.1f} times Kernel Tuner")
    if options.ceiling and (ceiling := ceiling_rate(side, ours.variants, options)):
        say(f"{ours.rate / ceiling:.0%} of the ceiling")
    return theirs > 0


def benchmark(options: argparse.Namespace, folder: Path) -> bool:
    builds = {"cltuner": race.BUILD, "release 1": options.release1}
    sides = [
        Side(name, build, options, folder / name.replace(" ", ""))
        for name, build in builds.items()
        if build
    ]
    probed = sides[0].run("clprobe", [race.BUILD / "bin/clprobe", "--device", options.device], 60)
    if not probed.ok:
        return False
    (sides[0].folder / "hw.json").write_text(probed.output)
    results = {name: compare_releases(name, sides, options) for name in options.only}
    measured = [compare_others(name, sides[0], ours, options) for name, ours in results.items()]
    return all(measured) and all(ours.ok for ours in results.values())


if __name__ == "__main__":
    parser = race.parser(__doc__, shape=4096)
    parser.add_argument("--release1", type=Path, metavar="DIR", help="a build of release 1")
    parser.add_argument("--ceiling", action="store_true")
    parser.add_argument("--only", nargs="+", choices=PLANS, default=list(PLANS))
    parser.add_argument("--scale", type=float, default=1, help="of the numbers of variants")
    parser.add_argument("--peer-variants", type=int, help="for Kernel Tuner")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--timeout", type=float, default=300, help="for each run")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the specs and stores here")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    with tempfile.TemporaryDirectory() as scratch:
        work = (arguments.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        sys.exit(0 if benchmark(arguments, work) else 1)
