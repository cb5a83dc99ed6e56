"""What the audit costs, and that it passes sound kernels.

    python3 bench/audit.py variants [--count 50] [--results FILE]    on PoCL, with Oclgrind
    python3 bench/audit.py gpu [--release1 FOLDER]                   on device 0

`variants` builds seeded, unchanged variants of each template, half from PoCL's space and half from
a small GPU's. None may fail or be restricted. A run resumes from its results.

`gpu` tunes each template briefly, and no winner may fail. It times the audit of gemm at 4096^3 as
the difference between the finals with and without it, the latter by release 1's programs in FOLDER.
Both also search the same seeded variants of release 1's gemm, for their rates.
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

import audit_subjects as subjects
from audit_subjects import Json

# The largest tiles take PoCL minutes to compile, and are no other code.
SMALL = {"gemm": "TM * TN * BK <= 64", "conv2d": "TM * TN * BK <= 64"}


def audit_variants(scratch: Path, count: int, results: Path) -> bool:
    os.environ["POCL_CACHE_DIR"] = str(scratch / "cache")
    known = {result["variant"] for result in subjects.read_lines(results)}
    work = []
    for name in subjects.TUNED:
        for as_gpu in True, False:
            folder = scratch / f"{name}-{'gpu' if as_gpu else 'cpu'}"
            subjects.copy_template(name, folder, as_gpu, SMALL.get(name, "True"))
            work += enumerate((folder, one) for one in subjects.sample(folder, -(-count // 2), 1))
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


def compare_with_release1(scratch: Path, release1: Path, options: argparse.Namespace) -> bool:
    copy = [release1 / "cltuner", "init", "--from", "gemm", "--out", scratch / "old"]
    subprocess.run(copy, check=True, capture_output=True)
    spec, size = scratch / "old" / "gemm.json", options.size
    finals_s: dict[str, list[float]] = {"release 1": [], "now": []}
    both = ("release 1", release1), ("now", subjects.BIN)
    for turn, (label, programs) in enumerate(both * options.rounds):
        shape = f"m={size},n={size},k={size}"
        summary, warnings = tune(
            programs, spec, scratch / f"f{turn}", "--shape", shape, "--budget", 1
        )
        finals_s[label].append(summary["time"]["finals_ns"] / 1e9)
        checks = summary["best"].get("checks", "")
        print(f"finals at {size}^3, {label}: {finals_s[label][-1]:.2f} s", checks, warnings)
    for turn, (label, programs) in enumerate(both * options.rounds):
        search = "--strategy", "random", "--seed", 1, "--budget", options.variants
        summary, _ = tune(programs, spec, scratch / f"r{turn}", *options.rate_shape, *search)
        rate = summary["tried"] / summary["time"]["search_ns"] * 1e9
        print(f"search, {label}: {summary['tried']} variants at {rate:.2f} a second")
    added_s = min(finals_s["now"]) - min(finals_s["release 1"])
    print(f"the audit adds {added_s:.2f} s; at most 2 are allowed")
    return added_s <= 2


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
    parser.add_argument("part", choices=["variants", "gpu"])
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--results", type=Path, default=Path("audit.jsonl"))
    parser.add_argument("--release1", type=Path, help="the folder of its programs")
    parser.add_argument("--templates", nargs="*", default=list(subjects.TUNED))
    parser.add_argument("--budget", type=int, default=12)
    parser.add_argument("--size", type=int, default=4096)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--variants", type=int, default=96)
    options = parser.parse_args()
    options.rate_shape = "--shape", ",".join(f"{x}={min(options.size, 1024)}" for x in "mnk")
    with tempfile.TemporaryDirectory() as folder:
        if options.part == "variants":
            return int(not audit_variants(Path(folder), options.count, options.results))
        os.environ["CUDA_CACHE_DISABLE"] = "1"
        sound = audit_winners(Path(folder), options)
        cheap = not options.release1 or compare_with_release1(
            Path(folder), options.release1, options
        )
        return int(not (sound and cheap))


if __name__ == "__main__":
    sys.exit(main())
