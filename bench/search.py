"""Search quality and cost: python3 bench/search.py TABLES [--seeds 30]

TABLES is a folder of fully measured spaces as CSV files, in the form that `cltuner replay` reads;
docs/performance.md says where ours come from. A figure is the mean of optimum / best time found,
over tables and seeds. A failure counts as an evaluation. It exits 1 if a target is missed.

The "hints" rows give `--hints` a file for each other table of the same kernel: whole, and cut
to its 32 fastest variants, which is what `clrecords export --format hints` keeps.
"""

import argparse
import csv
import itertools
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

CLTUNER = Path(os.environ.get("CLPROBE_BUILD", "build")) / "bin" / "cltuner"
BUDGETS = (50, 100, 200)
# A row's options, and its target at each budget. The model's is release 1's, at the default seeds.
RUNS = {
    "model": ([], (0.918, 0.98, 0.998)),
    "batches of 16": (["--batch", "16"], (0, 0, 0.98)),
    "16 always pending": (["--batch", "16", "--rolling"], (0, 0, 0)),
    "warm": ([], (0, 0, 0)),
    "random": (["--strategy", "random"], (0, 0, 0)),
}
# How many variants of each other table are hints, and the target after HINTED_BUDGET evaluations.
HINTED_RUNS = {"whole tables": (None, 0.94), "32 of each": (32, 0)}
HINTED_BUDGET = 16
MOST_MS_A_PROPOSAL = 5


def replay(table: Path, *options: object) -> Any:
    command = [str(word) for word in (CLTUNER, "replay", table, *options)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def fractions(table: Path, seed: int, options: list[str]) -> list[float]:
    """The model ignores its budget until it is spent, so one run serves all three."""
    result = replay(table, "--budget", BUDGETS[-1], "--seed", seed, *options)
    optimum = result["best"]["time_ns"] * result["best"]["fraction_of_optimum"]
    return [
        max((optimum / g["time_ns"] for g in result["gains"] if g["evaluated"] <= n), default=0)
        for n in BUDGETS
    ]


def header(table: Path) -> str:
    with table.open() as lines:
        return lines.readline()


def other_devices(table: Path, tables: list[Path]) -> list[Path]:
    """The tables of the same kernel. One may lack a parameter that did not vary on its device."""
    own = set(header(table).split(","))
    columns = {other: set(header(other).split(",")) for other in tables if other != table}
    return [other for other, names in columns.items() if names <= own or own <= names]


def warm_options(table: Path, tables: list[Path], seed: int) -> list[str]:
    """One other table with the same parameters, in turn."""
    others = [other for other in tables if other != table and header(other) == header(table)]
    return ["--warm", str(others[seed % len(others)])] if others else []


def measure(name: str, tables: list[Path], seeds: range, verbose: bool) -> list[float]:
    def one(table: Path, seed: int) -> list[float]:
        warm = warm_options(table, tables, seed) if name == "warm" else []
        return fractions(table, seed, RUNS[name][0] + warm)

    means = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for table in tables:
            runs = pool.map(one, itertools.repeat(table), seeds)
            means.append([statistics.mean(column) for column in zip(*runs, strict=True)])
            if verbose:
                print(f"  {table.stem:24}", *(f"{mean:7.3f}" for mean in means[-1]))
    return [statistics.mean(column) for column in zip(*means, strict=True)]


def hints_entry(table: Path, kept: int | None) -> dict[str, Any]:
    with table.open() as lines:
        rows = [row for row in csv.DictReader(lines) if row["time_ms"]]
    rows.sort(key=lambda row: float(row["time_ms"]))
    variants = []
    for row in rows[:kept]:
        time_ns = round(float(row.pop("time_ms")) * 1e6)
        variants.append({"params": {k: json.loads(v) for k, v in row.items()}, "time_ns": time_ns})
    return {"device": table.stem, "variants": variants}


def report_hinted(name: str, tables: list[Path], seeds: range, verbose: bool) -> bool:
    kept, target = HINTED_RUNS[name]
    means = []
    with tempfile.TemporaryDirectory() as folder:
        files = {table: Path(folder) / f"{table.stem}.hints" for table in tables}
        for table, path in files.items():
            path.write_text(json.dumps({"format": 1, "hints": [hints_entry(table, kept)]}))
        for table in tables:
            options = [f"--hints={files[other]}" for other in other_devices(table, tables)]
            options.append(f"--budget={HINTED_BUDGET}")
            bests = (replay(table, *options, "--seed", seed)["best"] for seed in seeds)
            means.append(statistics.mean(b["fraction_of_optimum"] if b else 0 for b in bests))
            if verbose:
                print(f"  {table.stem:24} {means[-1]:7.3f}")
    passed = bool(statistics.mean(means) >= target)
    label = f"hints at {HINTED_BUDGET}, {name}"
    print(f"{label:26} {statistics.mean(means):7.4f}", "" if passed else "MISSED")
    return passed


def write_wide_table(path: Path) -> None:
    """20 parameters: ten tile sizes that must suit each other, and ten switches."""
    rng = random.Random(1)
    lines = [",".join(f"P{i}" for i in range(20)) + ",time_ms"]
    for tiles in rng.sample(list(itertools.product(range(3), repeat=5)), 50):
        for switches in itertools.product((0, 1), repeat=10):
            point = [2**t for t in tiles] + [2 ** ((t + switches[0]) % 3) for t in tiles]
            cost = sum((a - b) ** 2 for a, b in itertools.pairwise(tiles)) / 8
            cost += sum(s ^ t % 2 for s, t in zip(switches, tiles * 2, strict=True)) / 20
            time = math.exp(cost + rng.gauss(0, 0.01))
            lines.append(",".join(map(str, [*point, *switches, time])))
    path.write_text("\n".join(lines))


def report_cost(table: Path) -> bool:
    result = replay(table, "--budget", 2000, "--strategy", "model", "--batch", 16, "--timing")
    mean_ms, longest_ms = (result["choosing"][k] / 1e6 for k in ("recent_mean_ns", "longest_ns"))
    print(f"{table.stem}: {mean_ms:.2f} ms a proposal at 2,000; the longest {longest_ms:.0f} ms")
    return bool(mean_ms < MOST_MS_A_PROPOSAL)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", choices=[*RUNS, "hints", "cost"], action="append")
    parser.add_argument("--verbose", action="store_true", help="a line for each table")
    args = parser.parse_args()
    tables = sorted(args.tables.glob("*.csv"))
    if not tables:
        parser.error(f"{args.tables} holds no .csv file")
    seeds = range(args.first_seed, args.first_seed + args.seeds)

    met = True
    print(f"{'evaluations':26}", *(f"{budget:7}" for budget in BUDGETS))
    for name, (_, targets) in RUNS.items():
        if not args.only or name in args.only:
            means = measure(name, tables, seeds, args.verbose)
            passed = all(round(m, 3) >= target for m, target in zip(means, targets, strict=True))
            print(f"{name:26}", *(f"{m:7.4f}" for m in means), "" if passed else "MISSED")
            met &= passed
    if not args.only or "hints" in args.only:
        for name in HINTED_RUNS:
            met &= report_hinted(name, tables, seeds, args.verbose)
    if not args.only or "cost" in args.only:
        met &= report_cost(max(tables, key=lambda table: table.stat().st_size))
        with tempfile.TemporaryDirectory() as folder:
            wide = Path(folder) / "20_parameters.csv"
            write_wide_table(wide)
            met &= report_cost(wide)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
