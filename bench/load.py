"""How soon a tuned kernel is ready, from its native binary, its portable binary and its source.

Each load is `clrecords run` in a fresh process with the drivers' caches off or empty. The routes
differ only in which .clbin files a copy of the store still has. A GPU gets `gemm`; a CPU gets a
small kernel, and its first launch counts too, since that is when PoCL generates code.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

BIN = Path(os.environ.get("CLPROBE_BUILD", "build")).resolve() / "bin"

SMALL_SOURCE = """
kernel void scale(global float *y, global const float *x, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = 2 * x[i] + 1;
}
"""
SMALL_SPEC = {
    "name": "scale",
    "source": "scale.cl",
    "kernel": "scale",
    "shape": {"n": 4096},
    "params": {"WX": [32, 64]},
    "global": ["round_up(n, WX)"],
    "local": ["WX"],
    "args": [
        {"name": "y", "type": "float", "size": "n", "access": "out"},
        {"name": "x", "type": "float", "size": "n"},
        {"name": "count", "type": "int", "value": "n"},
    ],
    "reference": {"params": {"WX": 32}},
}


def call(program: str, *args: object) -> Any:
    with tempfile.TemporaryDirectory() as cache:
        env = {**os.environ, "CUDA_CACHE_DISABLE": "1", "POCL_CACHE_DIR": cache}
        command = [str(BIN / program), *map(str, args)]
        done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def without(store: Path, copy: Path, native_only: bool) -> Path:
    """A copy that lacks the cubins, or every binary."""
    shutil.copytree(store, copy)
    for binary in copy.rglob("*.clbin"):
        if not native_only or binary.read_bytes().startswith(b"\x7fELF"):
            binary.unlink()
    return copy


def routes(store: Path, name: str, device: str, scratch: Path) -> dict[str, Path]:
    """The stores to load from, by the origin that `clrecords explain` gives for each."""
    found: dict[str, Path] = {}
    copies = [without(store, scratch / "portable", True), without(store, scratch / "source", False)]
    for copy in [store, *copies]:
        report = call("clrecords", "explain", copy, name, "--device", device, "--json")
        found.setdefault(report["records"][report["chosen"]]["origin"], copy)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="0")
    parser.add_argument("--records", type=Path, help="a store that has gemm, to skip the tuning")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    device = call("clprobe", "--device", options.device)["device"]
    on_cpu = device["type"] == "cpu"

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        name, spec, store = "gemm", "gemm", options.records or scratch / "store"
        if on_cpu and not options.records:
            name, spec = "scale", str(scratch / "scale.json")
            Path(spec).write_text(json.dumps(SMALL_SPEC))
            (scratch / "scale.cl").write_text(SMALL_SOURCE)
        where = ["--device", options.device, "--json"]
        if not options.records:
            call("cltuner", "tune", spec, "--records", store, "--budget", 4, *where)
        stores = routes(store, name, options.device, scratch)
        runs: dict[str, list[Any]] = {origin: [] for origin in stores}
        for _ in range(options.repeats):
            for origin, copy in stores.items():
                runs[origin].append(call("clrecords", "run", copy, name, *where))

    def median_ms(origin: str, *keys: str) -> float:
        return float(statistics.median(sum(run[k] for k in keys) for run in runs[origin])) / 1e6

    ready = ["load_ns", "first_launch_ns"] if on_cpu else ["load_ns"]
    quickest = median_ms(next(iter(runs)), *ready)
    print(f"{name} on {device['name']}; medians of {options.repeats} processes")
    print(
        f"{'from':16}{'load ms':>10}{'launch 1 ms':>13}{'kernel ms':>11}{'later by':>10}  correct"
    )
    for origin, results in runs.items():
        expected = "source" if origin == "source" else "binary"
        if any(run["loaded_from"] != expected for run in results):
            sys.exit(f"the {origin} was not what got loaded")
        print(
            f"{origin:16}{median_ms(origin, 'load_ns'):10.2f}"
            f"{median_ms(origin, 'first_launch_ns'):13.2f}{median_ms(origin, 'time_ns'):11.4f}"
            f"{median_ms(origin, *ready) / quickest:9.1f}x  {all(r['correct'] for r in results)}"
        )


if __name__ == "__main__":
    main()
