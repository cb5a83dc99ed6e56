"""How much sooner CLBlast's first SGEMM call returns under `clrecords exec`.

Every run is a new process with the drivers' caches off and empty. It needs libclblast.so.1 and
numpy, and a loader that supports layers (put its folder first in LD_LIBRARY_PATH).
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

TESTS = Path(__file__).resolve().parents[1] / "tests"
PROGRAMS = Path(os.environ.get("CLPROBE_BUILD", "build")).resolve() / "bin"
TARGETS = {"gpu": 20, "cpu": 10}


def run(scratch: str, *words: object) -> str:
    with tempfile.TemporaryDirectory(dir=scratch) as cache:
        cold = {"CUDA_CACHE_DISABLE": "1", "POCL_KERNEL_CACHE": "0", "POCL_CACHE_DIR": cache}
        done = subprocess.run(
            [str(word) for word in words], env=os.environ | cold, capture_output=True, text=True
        )
    if done.returncode:
        raise SystemExit(f"{words} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def served(scratch: str, store: str, client: list[object]) -> dict[str, Any]:
    report = Path(scratch, "report.json")
    output = run(scratch, PROGRAMS / "clrecords", "exec", store, "--report", report, "--", *client)
    summary = json.loads(report.read_text())
    if summary["misses"] or not summary["hits"]:
        raise SystemExit(f"the store did not answer every build: {summary}")
    call: dict[str, Any] = json.loads(output)
    return call


def median_ms(calls: list[dict[str, Any]], key: str) -> float:
    return statistics.median(float(call[key]) for call in calls) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, help="default: 1024 on a GPU, 64 on a CPU")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", choices=["built", "learned"], help="make only this store")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        device = json.loads(run(scratch, PROGRAMS / "clprobe"))["device"]
        size = options.size or (1024 if device["type"] == "gpu" else 64)
        client: list[object] = [sys.executable, TESTS / "support" / "clients" / "sgemm.py"]
        client += ["--type", device["type"], "--size", size]

        stores = {kind: f"{scratch}/{kind}" for kind in ("built", "learned")}
        if options.only:
            stores = {options.only: stores[options.only]}
        if "built" in stores:
            run(scratch, PROGRAMS / "cltuner", "capture", "--out", stores["built"], "--", *client)
            run(scratch, PROGRAMS / "cltuner", "build", stores["built"])
        if "learned" in stores:
            run(
                scratch, PROGRAMS / "clrecords", "exec", stores["learned"], "--learn", "--", *client
            )

        calls: dict[str, list[dict[str, Any]]] = {kind: [] for kind in ("plain", *stores)}
        for _ in range(options.runs):
            calls["plain"].append(json.loads(run(scratch, *client)))
            for kind, store in stores.items():
                calls[kind].append(served(scratch, store, client))

    every = [call for runs in calls.values() for call in runs]
    if {call["device"].strip() for call in every} != {device["name"]}:
        raise SystemExit(f"CLBlast ran on {every[0]['device']}, not on {device['name']}")
    if len({call["sha256"] for call in every}) != 1:
        raise SystemExit("the results differ")

    print(f"{device['name']}, SGEMM {size}, median of {options.runs}, results identical")
    print(f"{'':8} {'returns':>12} {'sooner':>8} {'finishes':>12} {'sooner':>8}")
    for kind, runs in calls.items():
        cells = [
            f"{median_ms(runs, key):9.1f} ms "
            f"{median_ms(calls['plain'], key) / median_ms(runs, key):7.1f}x"
            for key in ("return_ns", "finish_ns")
        ]
        print(f"{kind:8}", *cells)
    print(f"target: {TARGETS[device['type']]}x")


if __name__ == "__main__":
    main()
