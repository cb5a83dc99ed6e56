"""Tunes gemm, resize and softmax for a range, and serves seeded shapes that the tuner never saw.

    python3 bench/range.py [gemm|resize|softmax ...] [--work DIR] [--seconds S]

Each shape is checked and timed without compiling. Some are then tuned alone, and timed in the same
way. gemm is also timed beside cuBLAS in true FP32, which needs torch. The target is for both
between a pair of events round each call. cuBLAS is also timed in a CUDA graph, where it pays no
such latency. Finished steps are kept in --work, so a run that --seconds cuts short goes on in the
next. Exits with 1 if a target is missed.
"""

import argparse
import json
import math
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from templates import BIN, Torch, run_json

Shape = dict[str, int]
OF_ALONE, OF_CUBLAS, LEAST_OF_CUBLAS = 0.93, 0.90, 0.5


@dataclass(frozen=True)
class Range:
    bounds: dict[str, tuple[int, int]]
    binaries: int
    seconds: float
    served: int
    tuned_alone: int
    seconds_alone: float


SIDES = ("in_rows", "in_cols", "out_rows", "out_cols")
RANGES = {
    "gemm": Range({"m": (1, 8192), "n": (64, 8192), "k": (64, 32768)}, 24, 240, 200, 20, 12),
    "resize": Range(dict.fromkeys(SIDES, (16, 4096)), 8, 60, 8, 8, 6),
    "softmax": Range({"rows": (1, 32768), "cols": (8, 32768)}, 8, 60, 8, 8, 6),
}


def draw_shapes(wanted: Range, seed: int) -> list[Shape]:
    """Log-uniform. Every other shape has multiples of 16 where it can, and the rest are odd."""
    generator = random.Random(seed)

    def size(low: int, high: int, aligned: bool) -> int:
        value = round(math.exp(generator.uniform(math.log(low), math.log(high))))
        if aligned:
            return value if value < 16 else value // 16 * 16
        return value | 1 if value < high else value - 1

    return [
        {name: size(*bounds, i % 2 == 0) for name, bounds in wanted.bounds.items()}
        for i in range(wanted.served)
    ]


def spelled(shape: dict[str, Any]) -> str:
    return ",".join(f"{name}={value}" for name, value in shape.items())


def start_cublas() -> Torch:
    peer = Torch()
    peer.gemm(256)
    return peer


def time_between_events(peer: Torch, call: Callable[[], object], runs: int) -> float:
    """The calls queue up behind a delay, so that Python's own time is not counted."""
    cuda = peer.torch.cuda
    pairs = [(cuda.Event(enable_timing=True), cuda.Event(enable_timing=True)) for _ in range(runs)]
    cuda._sleep(4_000_000)
    for start, end in pairs:
        start.record()
        call()
        end.record()
    cuda.synchronize()
    return median(float(start.elapsed_time(end)) for start, end in pairs) * 1e-3


class Bench:
    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name, self.range, self.device = name, RANGES[name], options.device
        self.work: Path = options.work
        self.effort: float = options.effort
        self.deadline: float = options.deadline
        self.store = self.work / f"{name}-range"
        self.shapes = draw_shapes(self.range, options.seed)

    def once(self, step: str, compute: Callable[[], Any]) -> Any:
        path = self.work / f"{self.name}-{step}.json"
        if not path.exists():
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_text())

    def tune(self, store: Path, shape: str, seconds: float, *more: object) -> Any:
        limit = ("--time-limit", seconds * self.effort)
        where = ("--device", self.device, "--records", store, "--shape", shape)
        return run_json("cltuner", "tune", self.name, "--json", *where, *limit, *more)

    def tune_range(self) -> Any:
        shape = spelled({name: f"{low}..{high}" for name, (low, high) in self.range.bounds.items()})
        times = self.work / f"{self.name}-times.csv"
        more = ("--max-binaries", self.range.binaries, "--save-times", times)
        return self.tune(self.store, shape, self.range.seconds, *more)

    def helper(self, program: str, store: Path, shapes: list[Shape]) -> str:
        command = [str(BIN.parent / "tests" / program), self.device, str(store), self.name]
        lines = "\n".join(map(json.dumps, shapes))
        done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
        return done.stdout

    def serve(self, store: Path, shapes: list[Shape]) -> list[Any]:
        return list(map(json.loads, self.helper("bench_range_run", store, shapes).splitlines()))

    def time_cublas(self, peer: Torch) -> list[list[float]]:
        def time_ns(m: int, n: int, k: int) -> list[float]:
            a, b, out = peer.random(m, k), peer.random(k, n), peer.random(m, n)
            repeats = 10 if m * n * k < 1e10 else 1
            call = partial(peer.torch.mm, a, b, out=out)
            in_graph = peer.measure(call, repeats)
            return [time_between_events(peer, call, 5 + repeats) * 1e9, in_graph * 1e9]

        return [time_ns(**shape) for shape in self.shapes]

    def time_alone(self) -> list[Any]:
        """Tunes as many of the leading shapes as there is time for, each in a store of its own."""
        stores = []
        for i, shape in enumerate(self.shapes[: self.range.tuned_alone]):
            store = self.work / f"{self.name}-alone-{i}"
            if not store.exists():
                if time.monotonic() + 2 * self.range.seconds_alone > self.deadline:
                    break
                self.tune(store, spelled(shape), self.range.seconds_alone)
            stores.append(store)
        if not stores:
            return []
        merged = self.work / f"{self.name}-alone"
        run_json("clrecords", "merge", "--json", merged, *stores)
        return self.serve(merged, self.shapes[: len(stores)])

    def compare(self, label: str, ours: list[Any], theirs_ns: list[float]) -> list[float]:
        ratios = [ns / own["time_ns"] for own, ns in zip(ours, theirs_ns, strict=False)]
        print(f"  {geometric_mean(ratios):.3f} of {label} on {len(ratios)} shapes; the worst:")
        for i in sorted(range(len(ratios)), key=ratios.__getitem__)[:4]:
            print(f"    {ratios[i]:.2f} at {spelled(self.shapes[i])}, {ours[i]['time_ns']:.0f} ns")
        return ratios

    def run(self, with_cublas: bool) -> bool:
        # Torch can take half a minute to start, and does so during the tuning.
        peer: Future[Torch] | None = None
        if with_cublas and not (self.work / f"{self.name}-cublas.json").exists():
            peer = ThreadPoolExecutor().submit(start_cublas)
        tuned = self.once("tuned", self.tune_range)
        print(f"{self.name} on {tuned['device']}: {tuned['time']['wall_ns'] / 1e9:.0f} s,", end=" ")
        print(f"{tuned['builds']} builds, {tuned['timings']} timings, {tuned['coverage']}")
        ours = self.once("served", lambda: self.serve(self.store, self.shapes))
        right = sum(own["correct"] for own in ours)
        print(f"  {right} of {len(self.shapes)} unseen shapes are right")
        if right < len(self.shapes):
            return False
        print(
            self.once("choice", lambda: self.helper("bench_range_choice", self.store, [])), end=""
        )
        met = True
        if with_cublas:
            times = self.once("cublas", lambda: peer and self.time_cublas(peer.result()))
            self.compare("cuBLAS in a graph", ours, [both[1] for both in times])
            ratios = self.compare("cuBLAS", ours, [both[0] for both in times])
            met = geometric_mean(ratios) >= OF_CUBLAS and min(ratios) >= LEAST_OF_CUBLAS
        alone = self.time_alone()
        (self.work / f"{self.name}-alone.json").write_text(json.dumps(alone))
        if not alone:
            return False
        ratios = self.compare("a tuning of that shape", ours, [own["time_ns"] for own in alone])
        return met and len(alone) == self.range.tuned_alone and geometric_mean(ratios) >= OF_ALONE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(RANGES))
    parser.add_argument("--device", default="0")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--effort", type=float, default=1, help="scales every time limit")
    parser.add_argument(
        "--seconds", type=float, default=math.inf, help="tune no shape alone after this"
    )
    parser.add_argument("--no-cublas", action="store_true")
    parser.add_argument("--work", type=Path)
    options = parser.parse_args()
    options.deadline = time.monotonic() + options.seconds
    with tempfile.TemporaryDirectory() as scratch:
        options.work = options.work or Path(scratch)
        options.work.mkdir(parents=True, exist_ok=True)
        met = [
            Bench(name, options).run(name == "gemm" and not options.no_cublas)
            for name in options.names
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
