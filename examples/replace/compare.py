"""Captures flatten.py, replaces its slowest kernel with box.cl, and times both whole programs.

Usage: compare.py FOLDER [SIDE [WINDOW [PASSES]]]. It needs tinygrad, and uses the first platform.
"""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent


def run(*words: object) -> float:
    began = time.perf_counter()
    subprocess.run([str(word) for word in words], check=True)
    return time.perf_counter() - began


def write_replacement(folder: Path, captured: Path, side: int, window: int) -> Path:
    """The captured names depend on the device, so they are read from the captured spec."""
    dst, src = (arg["name"] for arg in json.loads(captured.read_text())["args"])
    runs = f"({side} + RUN - 1) // RUN"
    spec = {
        "name": "box",
        "replaces": captured.name,
        "source": "box.cl",
        "options": [f"-DSIDE={side}", f"-DWINDOW={window}"],
        "params": {"RUN": [4, 16]},
        "args": [{"name": "rows", "type": "float", "size": side * side, "access": "temp"}],
        "steps": [
            {"kernel": "blur_rows", "global": [runs, side], "args": ["rows", src]},
            {"kernel": "blur_columns", "global": [side, runs], "args": [dst, "rows"]},
        ],
        "tolerance": {"rtol": 1e-3, "atol": 1e-4},
    }
    shutil.copy(HERE / "box.cl", folder)
    (folder / "box.json").write_text(json.dumps(spec, indent=2))
    return folder / "box.json"


def main(folder: Path, side: int = 2048, window: int = 127, passes: int = 300) -> None:
    def program(output: str, count: int) -> list[object]:
        return ["--", sys.executable, HERE / "flatten.py", folder / output, side, window, count]

    report = folder / "report"
    run("cltuner", "capture", "--out", folder, "--report", report, *program("first.npy", 1))
    slowest = max(json.loads(report.read_text())["kernels"], key=lambda row: row["device_ns"])
    replacement = write_replacement(folder, Path(slowest["spec"]), side, window)
    run("cltuner", "tune", replacement, "--records", folder)
    run("clrecords", "exec", folder, "--learn", *program("first.npy", 1))

    plain_s = run("clrecords", "exec", folder, *program("plain.npy", passes))
    tuned_s = run("clrecords", "exec", folder, "--tuned", *program("tuned.npy", passes))
    error = np.abs(np.load(folder / "plain.npy") - np.load(folder / "tuned.npy")).max()
    print(f"exec {plain_s:.2f} s, exec --tuned {tuned_s:.2f} s: {plain_s / tuned_s:.2f} times")
    print(f"the largest difference in the output is {error:.1e}")
    if not error <= 1e-3:
        sys.exit("that is over the tolerance of 1e-3")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
