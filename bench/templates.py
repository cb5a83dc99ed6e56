"""Tunes the templates and times each winner beside its peer, in one run on one device.

    python3 bench/templates.py           an NVIDIA GPU: cuBLAS, cuDNN, a copy, CLBlast
    python3 bench/templates.py --pocl    the CPU: gemm at 512 against CLBlast

Our time is not the tuner's own best, which is the least of many: `clrecords run` loads the winner
in a new process, times it again and checks its result. The peers' calls are queued back to back
(torch's in a CUDA graph), so they pay no launch latency. Needs numpy, libclblast and, on the GPU,
torch. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from clblast_peer import TUNED, Clblast

BIN = Path(os.environ.get("CLPROBE_BUILD", "build")) / "bin"
CONV_TARGET = 0.7  # of the geometric mean


@dataclass(frozen=True)
class Case:
    label: str
    template: str
    shape: dict[str, int]
    target: float | None = None
    effort: float = 1.0  # its share of --seconds: slow builds and large data need more


def gemm(size: int, target: float) -> Case:
    return Case(f"gemm-{size}", "gemm", {"m": size, "n": size, "k": size}, target, 1.5)


def conv(label: str, batch: int, side: int, inputs: int, outputs: int, kernel: int, s: int) -> Case:
    shape = {"batch": batch, "height": side, "width": side, "stride": s, "padding": kernel // 2}
    shape |= {"in_channels": inputs, "out_channels": outputs}
    return Case(f"conv2d-{label}", "conv2d", shape | {"kernel_h": kernel, "kernel_w": kernel})


# The memory-bound inputs are 512 MiB: ten times an H100's L2. Setting them up can take 8 s.
GPU_CASES = [
    gemm(4096, 0.90),
    gemm(4000, 0.85),
    gemm(1024, 0.85),
    Case("reduce", "reduce", {"n": 2**27}, 0.85, 1.5),
    Case("transpose", "transpose", {"rows": 8192, "cols": 16384}, 0.85, 1.5),
    Case("gemv", "gemv", {"m": 16384, "n": 8192}, 0.85, 1.5),
    Case("softmax", "softmax", {"rows": 32768, "cols": 4096}, 0.85, 1.5),
    conv("default", 1, 25, 64, 96, 3, 1),
    conv("res2-3x3", 32, 56, 64, 64, 3, 1),
    conv("res3-3x3-s2", 32, 56, 128, 128, 3, 2),
    conv("res4-1x1", 32, 14, 1024, 256, 1, 1),
]


def run_json(program: str, *args: object) -> Any:
    done = subprocess.run([BIN / program, *map(str, args)], capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{program} exited with {done.returncode}: {done.stderr[-1500:]}")
    return json.loads(done.stdout)


def time_ours(case: Case, device: str, seconds: float, records: Path) -> tuple[float, str]:
    """The winner's seconds, and a line about the search."""
    shape = ",".join(f"{name}={value}" for name, value in case.shape.items())
    common = ("--shape", shape, "--device", device, "--json")
    limit = min(60, seconds * case.effort)
    tuned = run_json(
        "cltuner", "tune", case.template, "--records", records, "--time-limit", limit, *common
    )
    again = run_json("clrecords", "run", records, case.template, *common)
    if again["correct"] is not True:
        raise RuntimeError("the winner's result is wrong")
    params = ",".join(f"{name}={value}" for name, value in tuned["best"]["params"].items())
    counts = ", ".join(f"{count} {name}" for name, count in tuned["variants"].items() if count)
    return again["time_ns"] * 1e-9, f"{limit:g} s, {counts}: {params}"


class Torch:
    """cuBLAS, cuDNN and the copy, in true FP32. Each method gives seconds a call."""

    def __init__(self) -> None:
        import torch

        self.torch = torch
        self.name: str = torch.cuda.get_device_name()
        torch.backends.cuda.matmul.allow_tf32 = False
        torch.backends.cudnn.allow_tf32 = False
        torch.backends.cudnn.benchmark = True

    def random(self, *shape: int) -> Any:
        return self.torch.rand(shape, device="cuda") * 2 - 1

    def measure(self, call: Callable[[], object], repeats: int = 10) -> float:
        cuda = self.torch.cuda
        for _ in range(3):
            call()
        graph, times = cuda.CUDAGraph(), []
        with cuda.graph(graph):
            for _ in range(repeats):
                call()
        for _ in range(9):
            start, end = cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)
            start.record()
            graph.replay()
            end.record()
            end.synchronize()
            times.append(float(start.elapsed_time(end)) * 1e-3 / repeats)
        return statistics.median(times)

    def gemm(self, size: int) -> float:
        a, b, out = (self.random(size, size) for _ in range(3))
        return self.measure(lambda: self.torch.mm(a, b, out=out))

    def copy(self, moved_bytes: int) -> float:
        """A copy at its best, outside a graph too, scaled to `moved_bytes` read and written."""
        source, target = self.random(2**27), self.random(2**27)
        events = [self.torch.cuda.Event(enable_timing=True) for _ in range(21)]
        for event in events:
            target.copy_(source)
            event.record()
        events[-1].synchronize()
        direct = float(events[4].elapsed_time(events[20])) * 1e-3 / 16
        return min(direct, self.measure(lambda: target.copy_(source))) * moved_bytes / 2**30

    def conv2d(self, s: dict[str, int]) -> float:
        """cuDNN picks its fastest algorithm, and gets the better of NHWC and NCHW."""
        x = self.random(s["batch"], s["in_channels"], s["height"], s["width"])
        w = self.random(s["out_channels"], s["in_channels"], s["kernel_h"], s["kernel_w"])

        def in_layout(layout: object) -> float:
            args = (x.contiguous(memory_format=layout), w.contiguous(memory_format=layout))
            return self.measure(lambda: self.torch.conv2d(*args, None, s["stride"], s["padding"]))

        return min(in_layout(self.torch.channels_last), in_layout(self.torch.contiguous_format))


def work_of(case: Case) -> tuple[int, str]:
    """The operations or the bytes of one call, and the unit of their rate."""
    s = case.shape
    if case.template == "gemm":
        return 2 * s["m"] * s["n"] * s["k"], "GFLOP/s"
    if case.template == "conv2d":
        side = (s["height"] + 2 * s["padding"] - s["kernel_h"]) // s["stride"] + 1
        depth = s["kernel_h"] * s["kernel_w"] * s["in_channels"]
        return 2 * s["batch"] * side**2 * s["out_channels"] * depth, "GFLOP/s"
    if case.template == "gemv":
        return 4 * (s["m"] * s["n"] + s["m"] + s["n"]), "GB/s"
    return (4 * s["n"] if case.template == "reduce" else 8 * s["rows"] * s["cols"]), "GB/s"


def report(
    label: str, amount: tuple[int, str], ours: float, peer: str, theirs: float, target: float | None
) -> bool:
    work, unit = amount
    ratio = theirs / ours
    met = target is None or ratio >= target
    verdict = "" if target is None else f"target {target:.2f}: {'met' if met else 'MISSED'}"
    print(
        f"{label:26}{work / ours / 1e9:8.0f} {unit:8}{peer:18}{work / theirs / 1e9:8.0f}"
        f"{ratio:7.2f}x  {verdict}",
        flush=True,
    )
    return met


def against_vendor(case: Case, ours: float, torch: Torch) -> tuple[bool, float]:
    if case.template == "gemm":
        peer, theirs = "cuBLAS", torch.gemm(case.shape["m"])
    elif case.template == "conv2d":
        peer, theirs = "cuDNN", torch.conv2d(case.shape)
    else:
        peer, theirs = "copy", torch.copy(work_of(case)[0])
    return report(case.label, work_of(case), ours, peer, theirs, case.target), theirs / ours


def against_clblast(products: list[tuple[Case, float]], kind: str, device_name: str) -> bool:
    peer = Clblast(kind)
    if peer.name != device_name:
        sys.exit(f"CLBlast runs on {peer.name}, not on {device_name}")
    times: dict[str, list[float]] = {case.label: [] for case, _ in products}
    # An override cannot be undone, so the installed parameters go first.
    for params in [None, *TUNED[kind]]:
        if params:
            peer.override(params)
        for case, _ in products:
            peer.load(case.shape["m"])
            times[case.label].append(peer.measure())
    met = True
    for case, ours in products:
        met &= report(case.label, work_of(case), ours, "CLBlast installed", times[case.label][0], 1)
        met &= report(case.label, work_of(case), ours, "CLBlast tuned", min(times[case.label]), 1)
    return met


def benchmark(cases: list[Case], args: argparse.Namespace, records: Path) -> bool:
    kind = "cpu" if args.pocl else "gpu"
    device = run_json("clprobe", "--device", args.device)["device"]
    torch = None if args.pocl else Torch()
    if device["type"] != kind or (torch and torch.name != device["name"]):
        sys.exit(f"--device {args.device} is {device['name']}, not the peers' {kind}")
    print(f"{device['name']}, driver {device['driver_version']}")
    met, notes, products, conv_ratios = True, [], [], []
    for case in cases:
        try:
            ours, note = time_ours(case, args.device, args.seconds, records)
        except RuntimeError as error:
            print(f"{case.label}: {error}", flush=True)
            met = False
            continue
        notes.append(f"{case.label}: {note}")
        if case.template == "gemm":
            products.append((case, ours))
        if torch:
            case_met, ratio = against_vendor(case, ours, torch)
            met &= case_met
            conv_ratios += [ratio] if case.template == "conv2d" else []
    if conv_ratios:
        mean = statistics.geometric_mean(conv_ratios)
        verdict = f"target {CONV_TARGET:.2f}: {'met' if mean >= CONV_TARGET else 'MISSED'}"
        print(f"conv2d, geometric mean of {len(conv_ratios)}: {mean:.2f}x  {verdict}")
        met &= mean >= CONV_TARGET
    if products:
        met &= against_clblast(products, kind, device["name"])
    print(*notes, sep="\n")
    return met


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--pocl", action="store_true", help="gemm at 512 on the CPU")
    parser.add_argument("--device", default="0")
    parser.add_argument(
        "--seconds",
        type=float,
        default=16,
        help="of tuning a shape; all but conv2d get 1.5 times this, at most 60",
    )
    parser.add_argument("--only", default="", help="labels' beginnings, as gemm-1024,conv2d")
    parser.add_argument("--records", type=Path, help="keep the store here")
    args = parser.parse_args()
    cases = [gemm(512, 1)] if args.pocl else GPU_CASES
    cases = [case for case in cases if case.label.startswith(tuple(args.only.split(",")))]
    if not cases:
        parser.error(f"no label starts with {args.only}")
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if benchmark(cases, args, args.records or Path(scratch)) else 1)


if __name__ == "__main__":
    main()
