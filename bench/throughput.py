"""Variants of gemm tuned a second: ours, Kernel Tuner's, and the ceiling of building alone.

    python3 bench/throughput.py                               a GPU: at least 10 times
    python3 bench/throughput.py --shape 512 --variants 60     PoCL: at least 1.5 times

We try a seeded random list; Kernel Tuner tries a random part of it, or all of a short one. Each
rate is over the whole process, and ours includes the reference, the finals and storing the binary.
Kernel Tuner is handed the right answer ready-made.

On an H100 the workers spend 97% of their time building and 1.5% measuring, so the rate follows the
host's processor. PoCL makes its machine code at the first launch, which the ceiling leaves out and
which takes half of the workers' time.
"""

import argparse
import os
import random

import race
from race import Race, say
from race_problem import Variant

# Our workers start sooner for these, so the ceiling gets them too.
ONE_QUEUE = {"CUDA_DEVICE_MAX_CONNECTIONS": "1", "CUDA_DEVICE_MAX_COPY_CONNECTIONS": "1"}


def our_rate(bench: Race, options: argparse.Namespace) -> tuple[float, list[Variant]]:
    flags = ["--strategy", "random", "--seed", options.seed, "--budget", options.variants]
    run = bench.tune(*flags, timeout_s=options.timeout)
    tried = {
        race.describe(t["params"]): t["params"] for t in run.lines if t["outcome"] != "rejected"
    }
    rate = len(tried) / run.wall_s
    say(f"cltuner       {len(tried):5} in {run.wall_s:6.1f} s = {rate:6.2f} a second")
    say(f"  {race.summarise(run)}")
    # The journal's order depends on the workers' speed.
    variants = [tried[key] for key in sorted(tried)]
    if not variants:
        variants = bench.space("--sample", options.variants, "--seed", options.seed)["variants"]
    return rate, variants


def peer_rate(bench: Race, options: argparse.Namespace, variants: list[Variant]) -> float:
    part = random.Random(options.seed).sample(variants, min(options.peer_variants, len(variants)))
    run = bench.peer({"do": "tune", "variants": part, "seed": options.seed}, options.timeout)
    if not run.lines:
        return 0
    rate = len(run.lines) / run.wall_s
    spent = {
        name: sum(line[f"{name}_time"] for line in run.lines) / 1e3
        for name in ("compile", "verification", "benchmark")
    }
    working_s = sum(spent.values())
    say(f"Kernel Tuner  {len(run.lines):5} in {run.wall_s:6.1f} s = {rate:6.2f} a second")
    say(
        f"  {sum(line['time_ms'] is None for line in run.lines)} failed; seconds: "
        + "".join(f"{name} {seconds:.1f}, " for name, seconds in spent.items())
        + f"start-up and other {run.wall_s - working_s:.1f}"
        + (f" ({len(run.lines) / working_s:.2f} a second without that)" if working_s else "")
    )
    return rate


def ceiling_rate(bench: Race, options: argparse.Namespace, variants: list[Variant]) -> float:
    problem = bench.problem
    paths = [bench.fresh_path(".cl") for _ in variants]
    for path, variant in zip(paths, variants, strict=True):
        path.write_text(problem.program(variant))
    place = [problem.hw.platform_index, problem.hw.device_index, len(os.sched_getaffinity(0))]
    command = [race.BUILD / "tests/bench_ceiling", *place, " ".join(problem.options), *paths]
    run = bench.run("the ceiling", command, options.timeout, **ONE_QUEUE)
    if not run.ok:
        return 0
    built = int(run.output.split()[-1])
    rate = len(variants) / run.wall_s if built else 0
    say(f"Building only {len(variants):5} in {run.wall_s:6.1f} s = {rate:6.2f} a second")
    say(f"  {len(variants) - built} failed; {place[-1]} processes")
    return rate


def benchmark(bench: Race, options: argparse.Namespace) -> bool:
    ours, variants = our_rate(bench, options)
    theirs = peer_rate(bench, options, variants)
    target = 1.5 if bench.problem.hw.device.type == "cpu" else 10
    met = theirs > 0 and race.verdict(
        f"{ours / theirs:.2f} times Kernel Tuner; at least {target}", ours >= target * theirs
    )
    if not options.no_ceiling and (ceiling := ceiling_rate(bench, options, variants)):
        say(f"{ours / ceiling:.0%} of the ceiling")
    return met


if __name__ == "__main__":
    parser = race.parser(__doc__, shape=4096)
    parser.add_argument("--variants", type=int, default=1000)
    parser.add_argument("--peer-variants", type=int, default=150)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-ceiling", action="store_true")
    parser.add_argument(
        "--timeout", type=float, default=200, help="for each tool; what it did by then counts"
    )
    race.main(parser.parse_args(), benchmark)
