"""clprobe against clinfo (values, time) and clpeak (rates) on one device, in one run.

python3 bench/probe.py [--device D] [--save FOLDER]
"""

import argparse
import importlib
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
CLPROBE = str(Path(os.environ.get("CLPROBE_BUILD", ROOT / "build")) / "bin" / "clprobe")
sys.path.insert(0, str(ROOT / "tests" / "e2e"))
clinfo_values = importlib.import_module("clinfo_values")


def timed(*command: str) -> tuple[str, float]:
    start = time.perf_counter()
    output = subprocess.check_output(command, text=True, errors="replace")
    return output, time.perf_counter() - start


def row(what: str, ours: str, theirs: str, good: bool) -> bool:
    print(f"{what:<22}{ours:>14}{theirs:>14}  {'ok' if good else 'MISSED'}", flush=True)
    return good


def against_clinfo(device: str, rounds: int) -> list[bool]:
    runs = [(timed(CLPROBE, "--device", device), timed("clinfo", "--raw")) for _ in range(rounds)]
    compared, differences = clinfo_values.compare(json.loads(runs[0][0][0]), runs[0][1][0])
    for difference in differences:
        print(difference)
    ours, theirs = (statistics.median(run[side][1] for run in runs) for side in (0, 1))
    agreed = compared - len(differences)
    return [
        row("values as clinfo's", str(agreed), str(compared), agreed == compared > 0),
        row("seconds, and clinfo's", f"{ours:.3f}", f"{theirs:.3f}", ours <= theirs),
    ]


def against_clpeak(hw: dict[str, Any]) -> list[bool]:
    place = ["-p", str(hw["platform_index"]), "-d", str(hw["device_index"])]
    report, _ = timed("clpeak", *place, "--global-bandwidth", "--compute-sp")
    if hw["device"]["name"] not in report:
        sys.exit(f"clpeak measured another device:\n{report}")
    results = []
    for what, key, heading in [
        ("GB/s, and clpeak's", "memory_bytes_per_s", "Global memory bandwidth"),
        ("GFLOP/s, and clpeak's", "fp32_flops_per_s", "Single-precision compute"),
    ]:
        section = report.split(heading)[1].split("\n\n")[0]
        theirs = max(float(rate) for rate in re.findall(r"float\d* *: ([\d.]+)", section))
        ours = (hw["bench"][key] or 0) / 1e9
        results.append(row(what, f"{ours:.1f}", f"{theirs:.1f}", abs(ours / theirs - 1) <= 0.05))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="0")
    parser.add_argument("--rounds", type=int, default=3, help="of clprobe and clinfo")
    parser.add_argument("--save", type=Path, help="a folder for hw.json and dump.json")
    options = parser.parse_args()
    for peer in ("clinfo", "clpeak"):
        if not shutil.which(peer):
            sys.exit(f"install {peer}, or put it on PATH")
    os.environ.update(CUDA_CACHE_DISABLE="1", POCL_KERNEL_CACHE="0")

    results = against_clinfo(options.device, options.rounds)
    text, seconds = timed(CLPROBE, "--device", options.device, "--bench")
    hw = json.loads(text)
    if options.save:
        options.save.mkdir(parents=True, exist_ok=True)
        (options.save / "hw.json").write_text(text)
        (options.save / "dump.json").write_text(timed(CLPROBE, "--dump")[0])
    results.append(row("seconds of --bench", f"{seconds:.1f}", "10", seconds < 10))
    results += against_clpeak(hw)
    print(hw["device"]["name"])
    for key, value in hw["bench"].items():
        if key != "latency_curve":
            print(f"  {key}: {value}")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
