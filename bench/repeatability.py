"""Whether racing costs the right answer: five exhaustive runs, against one with --no-race.

    python3 bench/repeatability.py

The space is a part of gemm's around its first hint, so that it has close contenders. The
five winners and the best few of the --no-race run are timed again in one neutral process. The
target: each winner is within 2% of the fastest of them all.
"""

import argparse
import itertools

import race
from race import Race, say
from race_problem import Json, Variant

RUNS = 5
BEST_FEW = 4


def neighbourhood(bench: Race, wanted: int) -> Json:
    """Widens each parameter's list in turn, nearest values first, up to about `wanted` variants."""
    values = bench.problem.values
    everything: list[Variant] = bench.space("--list")["variants"]
    centre = next((variant for variant in bench.hinted if variant in everything), None)
    if centre is None:
        raise SystemExit("the template has no hint for this device and shape")

    def others(name: str) -> list[tuple[str, int]]:
        here = values[name].index(centre[name])
        order = sorted(range(len(values[name])), key=lambda index: abs(index - here))
        return [(name, values[name][index]) for index in order[1:]]

    box = {name: [centre[name]] for name in values}
    box_size = 1
    # A spec lists its coarse parameters first; the fine ones give the close contenders.
    turns = itertools.zip_longest(*map(others, reversed(values)))
    for name, value in filter(None, itertools.chain.from_iterable(turns)):
        wider = box | {name: sorted([*box[name], value])}
        size = sum(all(v[key] in allowed for key, allowed in wider.items()) for v in everything)
        if box_size < size <= 1.15 * wanted:
            box, box_size = wider, size
    return box


def benchmark(bench: Race, options: argparse.Namespace) -> bool:
    changes = {"params": neighbourhood(bench, options.variants)}
    say(f"{bench.space(changes=changes)['valid']} variants of {changes['params']}")
    candidates: dict[str, Variant] = {}
    labels = [f"run {number}" for number in range(1, RUNS + 1)]
    for seed, label in enumerate(["no race", *labels]):
        flags = ["--strategy", "exhaustive", "--seed", seed] + ([] if seed else ["--no-race"])
        run = bench.tune(*flags, timeout_s=options.timeout, changes=changes)
        say(f"{label}: {run.wall_s:.1f} s; {race.summarise(run)}")
        if not run.ok:
            continue
        best = run.json()["best"]
        candidates[label] = best["params"]
        say(f"  {race.describe(best['params'])}: {best['time_ns'] / 1e6:.4f} ms")
        if not seed:
            ranked = sorted(
                (t for t in run.lines if t["outcome"] == "ok"), key=lambda t: t["time_ns"]
            )
            near = [
                sum(t["time_ns"] <= f * ranked[0]["time_ns"] for t in ranked) for f in (1.02, 1.1)
            ]
            say(f"  {near[0]} variants are within 2% of the best, and {near[1]} within 10%")
            for place, trial in enumerate(ranked[:BEST_FEW], 1):
                candidates[f"no race, place {place}"] = trial["params"]
    times_ms = bench.retime(candidates)
    if not {"no race", *labels} <= set(times_ms):
        say("Some runs gave no result")
        return False
    worst = max(times_ms[label] for label in labels) / min(times_ms.values()) - 1
    return race.verdict(f"The worst winner is {worst:.2%} off the best; at most 2%", worst <= 0.02)


if __name__ == "__main__":
    parser = race.parser(__doc__, shape=2048)
    parser.add_argument("--variants", type=int, default=150)
    parser.add_argument("--timeout", type=float, default=60, help="for each run")
    race.main(parser.parse_args(), benchmark)
