"""What `cltuner serve` spends on a candidate, beside building it and launching it once.

    python3 bench/serve.py        PoCL, one worker: at most 15% more

The candidates are matrix products with different tiles. Each goes to both sides in turn, with the
driver's cache off, and who goes first alternates. The bare side is PyOpenCL with its buffers ready.
`serve` also uploads, checks, races and writes a journal line. Its time runs from sending a job to
the reply, so nothing overlaps. Each side first takes one candidate that is not counted.
"""

import argparse
import itertools
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("CLPROBE_BUILD", ROOT / "build")).resolve()
MAX_OVERHEAD = 0.15

SOURCE = """
kernel void product(global float *c, global const float *a, global const float *b) {
    int row = get_global_id(1) * ROWS, column = get_global_id(0) * COLUMNS;
    float sum[ROWS][COLUMNS] = {{0}};
    for (int k = 0; k < N; k++)
        for (int y = 0; y < ROWS; y++)
            for (int x = 0; x < COLUMNS; x++)
                sum[y][x] += a[(row + y) * N + k] * b[k * N + column + x];
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            c[(row + y) * N + column + x] = sum[y][x];
}
"""


def candidates(side: int, count: int) -> list[dict[str, Any]]:
    tiles = list(itertools.product((1, 2, 4, 8), repeat=4))
    return [
        {
            "source": {
                "text": f"#define N {side}\n#define ROWS {rows}\n#define COLUMNS {columns}{SOURCE}"
            },
            "kernel": "product",
            "global": [side // columns, side // rows],
            "local": local,
        }
        for rows, columns, *local in random.Random(1).sample(tiles, count)
    ]


class Bare:
    def __init__(self, hw: dict[str, Any], arrays: list[Any]) -> None:
        import pyopencl as cl

        device = cl.get_platforms()[hw["platform_index"]].get_devices()[hw["device_index"]]
        self.context = cl.Context([device])
        self.queue = cl.CommandQueue(self.context)
        flags = cl.mem_flags.COPY_HOST_PTR
        self.buffers = [cl.Buffer(self.context, flags, hostbuf=array) for array in arrays]

    def measure(self, candidate: dict[str, Any]) -> None:
        import pyopencl as cl

        # Below the classes that would add a cache and generate Python for each kernel.
        program = cl._cl._Program(self.context, candidate["source"]["text"])
        program._build(b"")
        kernel = cl._cl.Kernel(program, "product")
        for index, buffer in enumerate(self.buffers):
            kernel.set_arg(index, buffer)
        sizes = candidate["global"], candidate["local"]
        cl.enqueue_nd_range_kernel(self.queue, kernel, *sizes).wait()


def workload(folder: Path, c: Any, a: Any, b: Any) -> dict[str, Any]:
    from clprobe._arguments import entry, save

    output = {"name": "c", "type": "float", "access": "out", "expect": save(folder, c)}
    args = [output, entry("a", a, folder), entry("b", b, folder)]
    return {"args": args, "tolerance": {"rtol": 1e-4, "atol": 1e-4}}


def race(folder: Path, options: argparse.Namespace) -> dict[str, float]:
    from clprobe._server import Server

    a, b = np.random.default_rng(1).uniform(-1, 1, (2, options.side, options.side)).astype("f")
    spent = {"serve": 0.0, "bare": 0.0}
    with Server({"records": folder / "store", "device": options.device, "jobs": 1}) as server:
        server.submit("open", workload="product", spec=workload(folder, a @ b, a, b)).result()

        def serve(candidate: dict[str, Any]) -> None:
            result = server.submit("measure", workload="product", candidate=candidate).result()
            if result["outcome"] != "ok":
                sys.exit(f"a candidate failed: {result}")

        sides = [("serve", serve), ("bare", Bare(server.hw, [a @ b, a, b]).measure)]
        for turn, candidate in enumerate(candidates(options.side, options.candidates + 1)):
            sides.reverse()
            for name, measure in sides:
                began = time.perf_counter()
                measure(candidate)
                spent[name] += time.perf_counter() - began if turn else 0
        server.submit("close", workload="product", store=False).result()
    return spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="0")
    parser.add_argument("--candidates", type=int, default=40)
    parser.add_argument("--side", type=int, default=128, help="of the matrices; a multiple of 64")
    options = parser.parse_args()
    sys.path.insert(0, str(ROOT / "python"))
    os.environ["PATH"] = f"{BUILD / 'bin'}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(POCL_KERNEL_CACHE="0", POCL_CACHE_DIR=folder, CUDA_CACHE_DISABLE="1")
        spent = race(Path(folder), options)
    for name, seconds in spent.items():
        print(f"{name:6}{1000 * seconds / options.candidates:8.1f} ms a candidate")
    overhead = spent["serve"] / spent["bare"] - 1
    print(f"serve spends {overhead:.1%} more; at most {MAX_OVERHEAD:.0%}")
    sys.exit(overhead > MAX_OVERHEAD)


if __name__ == "__main__":
    main()
