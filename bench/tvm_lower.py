"""Lowers TVM's candidates for the example network's layers, for bench/tvm_serve.py.

    PYTHONPATH=python:examples/tvm python3 bench/tvm_lower.py candidates.json.xz

The file is small and needs no TVM to use. It holds no weights or inputs, only samples of LLVM's
results, against which the other machine checks the data that it makes from the same seeds.
"""

import argparse
import json
import lzma
import tempfile
from pathlib import Path
from typing import Any

import network
import numpy as np
from clprobe.tvm import graph, lowering, reference, schedules

H100 = {
    "kind": "opencl",
    "max_num_threads": 1024,
    "max_threads_per_block": 1024,
    "max_shared_memory_per_block": 49152,
    "thread_warp_size": 32,
}
SAMPLE_STRIDE = 499
MAX_DRAWS = 20


def describe_layer(name: str, function: Any, target: dict[str, Any], count: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        args = reference.write_workload(function, Path(folder))["args"]
        sample = np.load(args[-1]["expect"]["file"])[::SAMPLE_STRIDE]
    distinct: dict[str, Any] = {}
    for seed in range(1, MAX_DRAWS):
        if len(distinct) == count:
            break
        for schedule in schedules.sample(function, target, count - len(distinct), seed):
            kernels = lowering.lower(schedule, name, target)
            distinct[kernels["source"]] = kernels
    print(name, len(distinct), flush=True)
    return {
        "shapes": [[int(extent) for extent in parameter.shape] for parameter in function.params],
        "tolerance": args[-1]["tolerance"],
        "sample": sample.tolist(),
        "candidates": list(distinct.values()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--count", type=int, default=32, help="for each of 16 layers")
    parser.add_argument("--target", type=Path, help="a search target; by default an H100's")
    options = parser.parse_args()
    target = json.loads(options.target.read_text()) if options.target else H100

    module = network.relax_module(options.size)
    fused = schedules.fuse(module)
    functions = schedules.tir_functions(fused)
    calls, weights = graph.read_graph(fused)
    _, (scores,) = reference.run_network(module, {})
    everything = {
        "size": options.size,
        "sample_stride": SAMPLE_STRIDE,
        "graph": calls,
        "weight_starts": {name: data.ravel()[:4].tolist() for name, data in weights.items()},
        "scores": scores.ravel().tolist(),
        "defaults": {
            name: lowering.lower(schedules.default_schedule(function, target), name, target)
            for name, function in functions.items()
        },
        "layers": {
            name: describe_layer(name, function, target, options.count)
            for name, function in functions.items()
            if "conv2d" in name or "matmul" in name
        },
    }
    options.out.write_bytes(lzma.compress(json.dumps(everything).encode(), preset=3))


if __name__ == "__main__":
    main()
