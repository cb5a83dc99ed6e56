"""What we find in 12 s from nothing, against what Kernel Tuner's best strategy finds in 120 s.

    python3 bench/first_result.py

The target: the median of our three seeds' winners is within 1% of Kernel Tuner's winner, when all
are timed again in one neutral process. The template's hints hold earlier winners, so the
three seeds run without them; one more run with them is shown, and does not count.

Our limit is on the whole process. The run with hints goes first and shows how long the finals
take, and --time-limit leaves that much. Of a run that still overruns, only the trials that ended
within the limit count.
"""

import argparse
import statistics

import race
from race import Race, Run, say
from race_problem import Variant

SEEDS = (1, 2, 3)
FIRST_RESERVE_SHARE = 0.2  # of the limit, before any finals have been seen
MARGIN_S = 0.4
PEER = "Kernel Tuner"


def our_winner(run: Run, limit_s: float) -> Variant | None:
    if run.ok and run.wall_s <= limit_s:
        return dict(run.json()["best"]["params"])
    # The journal's clock starts in main(): allow for loading the program.
    in_time = [
        trial
        for trial in run.lines
        if trial["outcome"] == "ok" and trial["elapsed_ns"] / 1e9 <= limit_s - 0.1
    ]
    say(f"  no result in {limit_s:g} s: taking the best of the {len(in_time)} trials done by then")
    return dict(min(in_time, key=lambda trial: trial["time_ns"])["params"]) if in_time else None


def our_winners(bench: Race, limit_s: float) -> dict[str, Variant]:
    runs = [("with hints", 0, {"hints": "gemm.hints"})] + [(f"seed {s}", s, {}) for s in SEEDS]
    winners = {}
    overruns_s: list[float] = []
    for label, seed, changes in runs:
        reserve_s = max(overruns_s) + MARGIN_S if overruns_s else FIRST_RESERVE_SHARE * limit_s
        search_s = round(max(limit_s - reserve_s, limit_s / 2), 1)
        flags = ["--seed", seed, "--time-limit", search_s]
        run = bench.tune(*flags, timeout_s=limit_s + 3, changes=changes)
        overruns_s.append(max(run.wall_s - search_s, 0))
        say(f"cltuner, {label}: {run.wall_s:.1f} s with --time-limit {search_s}")
        say(f"  {race.summarise(run)}")
        if winner := our_winner(run, limit_s):
            say(f"  {race.describe(winner)}")
            winners[label] = winner
    return winners


def peer_winner(bench: Race, options: argparse.Namespace) -> dict[str, Variant]:
    job = {"do": "tune", "strategy": options.strategy, "seconds": options.peer_limit, "seed": 1}
    run = bench.peer(job, options.peer_limit + 15)
    working = [line for line in run.lines if line["time_ms"] is not None]
    say(f"{PEER}, {options.strategy}: {run.wall_s:.1f} s, {len(working)} of {len(run.lines)} ok")
    # A run that broke off early is not the opponent that the target names.
    if not working or not (run.ok or run.wall_s >= options.peer_limit):
        return {}
    best = min(working, key=lambda line: line["time_ms"])
    say(f"  {race.describe(best['params'])}: {best['time_ms']:.4f} ms by its own timing")
    return {PEER: best["params"]}


def benchmark(bench: Race, options: argparse.Namespace) -> bool:
    times_ms = bench.retime(our_winners(bench, options.limit) | peer_winner(bench, options))
    if PEER not in times_ms:
        say("Nothing to compare with")
        return False
    if "with hints" in times_ms:
        say(f"With hints: {times_ms['with hints'] / times_ms[PEER]:.3f} of its time")
    ours_ms = statistics.median(times_ms.get(f"seed {seed}", float("inf")) for seed in SEEDS)
    ratio = ours_ms / times_ms[PEER]
    return race.verdict(f"From nothing: {ratio:.3f} of its time; at most 1.01", ratio <= 1.01)


if __name__ == "__main__":
    parser = race.parser(__doc__, shape=4096)
    parser.add_argument("--limit", type=float, default=12, help="our seconds")
    parser.add_argument("--peer-limit", type=float, default=120, help="Kernel Tuner's seconds")
    parser.add_argument("--strategy", default="adaptive_tabu_greywolf", help="Kernel Tuner's")
    race.main(parser.parse_args(), benchmark)
