"""What the audit costs, and that it passes sound kernels.

    python3 bench/audit.py variants [--count 50] [--results FILE]    on PoCL, with Oclgrind
    python3 bench/audit.py winners                                   on device 0
    python3 bench/audit.py cost|rate --release1 FOLDER               on device 0

`variants` builds seeded, unchanged variants of each template, half from PoCL's space and half from
a small GPU's. None may fail or be restricted. A run resumes from its results.
`--templates NAME...` limits it, or `winners`, to some templates.

`winners` tunes each template briefly, and no winner may fail. `cost` times the finals of gemm at
4096^3 against those of release 1's programs in FOLDER, which have no audit. `rate` has both search
the same seeded variants at 1024^3.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import audit_subjects as subjects
from audit_subjects import Json

# The largest tiles take PoCL minutes to compile, and are no other code.
SMALL = {"gemm": "TM * TN * BK <= 64", "conv2d": "TM * TN * BK <= 64", "attention": "BK <= 64"}


def audit_variants(scratch: Path, names: list[str], count: int, results: Path) -> bool:
    os.environ["POCL_CACHE_DIR"] = str(scratch / "cache")
    known = {result["variant"] for result in subjects.read_lines(results)}
    work: list[tuple[int, tuple[Path, Json]]] = []
    for name in names:
        drawn: list[Json] = []  # the two spaces may overlap, and no variant should count twice
        for as_gpu in True, False:
            folder = scratch / f"{name}-{'gpu' if as_gpu else 'cpu'}"
            subjects.copy_template(name, folder, as_gpu, SMALL.get(name, "True"))
            fresh = [one for one in subjects.sample(folder, count + 1, 1) if one not in drawn]
            drawn = fresh[: -(-count // 2)]
            work += enumerate((folder, one) for one in drawn)
    for _, (folder, params) in sorted(work, key=lambda item: item[0]):
        label = f"{folder.name} {subjects.assignments(params)}"
        if label not in known:
            record, warnings = subjects.build(folder, params, timeout_s=120)
            sound = record and "audit" not in warnings and "will serve only" not in warnings
            checks = record["checks"] if record else []
            verdict = f"passed {' '.join(checks)}" if sound else "FAILED"
            subjects.append_line(results, {"variant": label, "verdict": verdict, "why": warnings})
            print(label, verdict, warnings, flush=True)
    lines = subjects.read_lines(results)
    tally = Counter((line["variant"].split("-")[0], line["verdict"]) for line in lines)
    for (name, verdict), times in sorted(tally.items()):
        print(f"{name:10}{times:4} {verdict}")
    return all(line["verdict"] != "FAILED" for line in lines)


def tune(programs: Path, spec: object, store: Path, *options: object) -> tuple[Json, str]:
    words = [programs / "cltuner", "tune", spec, "--device", 0, "--records", store, "--json"]
    done = subprocess.run(
        list(map(str, [*words, *options])), capture_output=True, text=True, timeout=300
    )
    summary: Json = json.loads(done.stdout)
    return summary, "".join(line for line in done.stderr.splitlines(True) if "warning" in line)


def old_gemm(scratch: Path, release1: Path) -> Path:
    """Release 1's spec, so that both sides build the same source."""
    copy = [release1 / "cltuner", "init", "--from", "gemm", "--out", scratch / "old"]
    subprocess.run(list(map(str, copy)), check=True, capture_output=True)
    return scratch / "old" / "gemm.json"


def in_turns(release1: Path) -> list[tuple[str, Path]]:
    """This order cancels a steady drift of the machine."""
    both = [("release 1", release1), ("now", subjects.BIN)]
    return both + both[::-1]


def cube(size: int) -> list[str]:
    return ["--shape", f"m={size},n={size},k={size}"]


def audit_cost(scratch: Path, options: argparse.Namespace) -> bool:
    spec = old_gemm(scratch, options.release1)
    finals_s: dict[str, list[float]] = {"release 1": [], "now": []}
    for turn, (label, programs) in enumerate(in_turns(options.release1)):
        words = *cube(options.size or 4096), "--budget", 1
        summary, warnings = tune(programs, spec, scratch / str(turn), *words)
        finals_s[label].append(summary["time"]["finals_ns"] / 1e9)
        print(
            f"{label}: finals {finals_s[label][-1]:.2f} s", summary["best"].get("checks"), warnings
        )
    added_s = fmean(finals_s["now"]) - fmean(finals_s["release 1"])
    print(f"the audit adds {added_s:.2f} s; at most 2 are allowed")
    return added_s <= 2


def search_rate(scratch: Path, options: argparse.Namespace) -> bool:
    path, shape = old_gemm(scratch, options.release1), cube(options.size or 1024)
    drawn = subjects.program("cltuner", "space", path, *shape, "--sample", options.variants)
    spec = json.loads(path.read_text()) | {"start": json.loads(drawn.stdout)["variants"]}
    path.write_text(json.dumps(spec))
    rates: dict[str, list[float]] = {"release 1": [], "now": []}
    for turn, (label, programs) in enumerate(in_turns(options.release1)):
        words = *shape, "--strategy", "exhaustive", "--budget", options.variants
        summary, _ = tune(programs, path, scratch / str(turn), *words)
        tried, spent = summary["tried"], summary["time"]
        rates[label].append(tried / spent["search_ns"] * 1e9)
        parts = (
            f"{key[8:-3]} {ns / tried / 1e6:.1f}" for key, ns in spent.items() if "workers" in key
        )
        print(f"{label}: {tried} at {rates[label][-1]:.2f} a second; ms a variant:", *parts)
    ratio = fmean(rates["now"]) / fmean(rates["release 1"])
    print(f"the rate is {ratio:.3f} of release 1's; at least 0.97 is wanted")
    return ratio >= 0.97


def audit_winners(scratch: Path, options: argparse.Namespace) -> bool:
    all_sound = True
    for name in options.templates:
        began = time.monotonic()
        summary, warnings = tune(subjects.BIN, name, scratch / name, "--budget", options.budget)
        best = summary["best"] or {}
        all_sound &= bool(best) and "audit" not in warnings and "will serve only" not in warnings
        finals_s, wall_s = summary["time"]["finals_ns"] / 1e9, time.monotonic() - began
        print(f"{name}: finals {finals_s:.2f} of {wall_s:.1f} s", best.get("checks"), warnings)
    return all_sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["variants", "winners", "cost", "rate"])
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--results", type=Path, default=Path("audit.jsonl"))
    parser.add_argument("--release1", type=Path, help="the folder of its programs")
    parser.add_argument(
        "--templates", nargs="+", choices=subjects.TUNED, default=list(subjects.TUNED)
    )
    parser.add_argument("--budget", type=int, default=8)
    parser.add_argument("--size", type=int)
    parser.add_argument("--variants", type=int, default=128)
    options = parser.parse_args()
    if options.part in ("cost", "rate") and not options.release1:
        parser.error("this part needs --release1")
    with tempfile.TemporaryDirectory() as folder:
        if options.part == "variants":
            sound = audit_variants(Path(folder), options.templates, options.count, options.results)
            return int(not sound)
        os.environ["CUDA_CACHE_DISABLE"] = "1"
        part = {"winners": audit_winners, "cost": audit_cost, "rate": search_rate}[options.part]
        return int(not part(Path(folder), options))


if __name__ == "__main__":
    sys.exit(main())
