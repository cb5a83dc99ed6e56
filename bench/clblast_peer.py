"""CLBlast's SGEMM through ctypes, as a peer for templates.py.

Run by itself, it searches CLBlast's parameters for a device and prints the best sets:

    python3 bench/clblast_peer.py --size 4096 --seconds 30
"""

import argparse
import ctypes as c
import multiprocessing
import os
import random
import statistics
import time
from typing import Any

import numpy as np

Params = dict[str, int]
NAMES = "MWG NWG KWG MDIMC NDIMC MDIMA NDIMB VWM VWN STRM STRN SA SB KWI GEMMK KREG"
CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU = 2, 4
CL_DEVICE_NAME = 0x102B
CL_MEM_COPY_HOST_PTR = 1 << 5
ROW_MAJOR, NO_TRANSPOSE, SINGLE = 101, 111, 32


def named(*values: int) -> Params:
    return dict(zip(NAMES.split(), values, strict=True))


# What this file's search found on an H200 and on PoCL. The benchmark takes each size's fastest.
TUNED = {
    "gpu": [
        named(128, 128, 32, 16, 8, 32, 16, 4, 4, 0, 1, 1, 1, 8, 0, 1),
        named(128, 128, 32, 16, 8, 16, 16, 4, 4, 1, 1, 1, 1, 2, 0, 1),
        named(128, 64, 32, 16, 16, 16, 16, 4, 4, 1, 0, 1, 1, 8, 0, 1),
    ],
    "cpu": [named(32, 16, 32, 4, 2, 1, 2, 8, 4, 0, 0, 0, 0, 2, 0, 1)],
}

# The neighbourhoods of the known winners on large GPUs and on CPUs.
CHOICES = {
    "gpu": [[64, 128, 128], [64, 128, 128], [16, 32], [8, 16], [8, 16], [16, 32], [16, 32]]
    + [[4, 4, 8], [2, 4, 4], [0, 1], [0, 1], [0, 1, 1, 1], [1], [2, 8], [0], [1]],
    "cpu": [[16, 32, 64], [8, 16, 32], [16, 32], [1, 2, 4], [2, 4, 8], [1], [2]]
    + [[8], [2, 4, 8], [0], [0], [0], [0], [2, 8], [0], [1]],
}


def check(status: int, what: str) -> None:
    if status != 0:
        raise RuntimeError(f"{what} failed with {status}")


class Clblast:
    """Square products on the first device of a type, whichever platform has it."""

    def __init__(self, kind: str) -> None:
        self.cl, self.blas = c.CDLL("libOpenCL.so.1"), c.CDLL("libclblast.so.1")
        platforms, count, self.device = (c.c_void_p * 16)(), c.c_uint(), c.c_void_p()
        check(self.cl.clGetPlatformIDs(16, platforms, c.byref(count)), "clGetPlatformIDs")
        wanted = c.c_uint64(CL_DEVICE_TYPE_GPU if kind == "gpu" else CL_DEVICE_TYPE_CPU)
        if all(
            self.cl.clGetDeviceIDs(c.c_void_p(platform), wanted, 1, c.byref(self.device), None)
            for platform in platforms[: count.value]
        ):
            raise RuntimeError(f"OpenCL has no {kind}")
        name = c.create_string_buffer(256)
        self.cl.clGetDeviceInfo(self.device, CL_DEVICE_NAME, c.c_size_t(256), name, None)
        self.name = name.value.decode().strip()
        self.context = self.create("clCreateContext", None, 1, c.byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c.c_uint64(0))
        self.buffers: list[c.c_void_p] = []

    def create(self, function: str, *args: Any) -> c.c_void_p:
        call, status = getattr(self.cl, function), c.c_int()
        call.restype = c.c_void_p
        handle = call(*args, c.byref(status))
        check(status.value, function)
        return c.c_void_p(handle)

    def load(self, size: int) -> None:
        for buffer in self.buffers:
            self.cl.clReleaseMemObject(buffer)
        self.size = size
        self.host = np.random.default_rng(1).random((3, size, size), np.float32) * 2 - 1
        flags, length = c.c_uint64(CL_MEM_COPY_HOST_PTR), c.c_size_t(4 * size * size)
        self.buffers = [
            self.create("clCreateBuffer", self.context, flags, length, c.c_void_p(x.ctypes.data))
            for x in self.host
        ]
        # With a work buffer of its own CLBlast does not allocate in every call.
        self.buffers.append(
            self.create(
                "clCreateBuffer",
                self.context,
                c.c_uint64(0),
                c.c_size_t(12 * (size + 256) ** 2),
                None,
            )
        )

    def override(self, params: Params) -> None:
        """From now on, every size runs the Xgemm kernel with these parameters."""
        for kernel, values in (b"Xgemm", params), (b"GemmRoutine", {"XGEMM_MIN_INDIRECT_SIZE": 0}):
            names = (c.c_char_p * len(values))(*(name.encode() for name in values))
            numbers = (c.c_size_t * len(values))(*values.values())
            status = self.blas.CLBlastOverrideParameters(
                self.device, kernel, SINGLE, c.c_size_t(len(values)), names, numbers
            )
            check(status, "CLBlastOverrideParameters")

    def multiply(self, size: int, repeats: int = 1) -> float:
        """Seconds a call. Calls are queued back to back, which hides their launch latency."""
        n, zero = c.c_size_t(size), c.c_size_t(0)
        a, b, out = ((buffer, zero, n) for buffer in self.buffers[:3])
        args = (ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, n, n, n, c.c_float(1), *a, *b, c.c_float(0))
        start = time.perf_counter()
        for _ in range(repeats):
            status = self.blas.CLBlastSgemmWithTempBuffer(
                *args, *out, c.byref(self.queue), None, self.buffers[3]
            )
            check(status, "CLBlastSgemm")
        check(self.cl.clFinish(self.queue), "clFinish")
        return (time.perf_counter() - start) / repeats

    def measure(self, batches: int = 5) -> float:
        """The median seconds a call, once the result's first row is seen to be right."""
        self.multiply(self.size)
        row = np.empty(self.size, np.float32)
        where = (c.c_size_t(0), c.c_size_t(row.nbytes), c.c_void_p(row.ctypes.data))
        status = self.cl.clEnqueueReadBuffer(self.queue, self.buffers[2], 1, *where, 0, None, None)
        check(status, "clEnqueueReadBuffer")
        if not np.allclose(row, self.host[0][0] @ self.host[1], atol=1e-6 * self.size):
            raise RuntimeError("CLBlast's result is wrong")
        repeats = max(1, int(0.01 / self.multiply(self.size)))
        return statistics.median(self.multiply(self.size, repeats) for _ in range(batches))


def is_valid(p: Params) -> bool:
    items = p["MDIMC"] * p["NDIMC"]
    return all(
        p[f"{x}WG"] % (p[dim] * p[f"VW{x}"]) == 0
        for x, dim in (("M", "MDIMC"), ("M", "MDIMA"), ("N", "NDIMC"), ("N", "NDIMB"))
    ) and all(p["KWG"] % max(1, items // p[dim]) == 0 for dim in ("MDIMA", "NDIMB"))


def search(kind: str, sizes: list[int], seconds: float, lock: Any) -> list[tuple[Any, ...]]:
    """Random sets until the time is up. Processes build side by side and time in turn."""
    peer, end, found = Clblast(kind), time.time() + seconds, []
    peer.load(max(sizes))
    while time.time() < end:
        params = named(*(random.choice(values) for values in CHOICES[kind]))
        if not is_valid(params):
            continue
        try:
            peer.override(params)
            peer.multiply(64)
            with lock:
                times = [min(peer.multiply(n, 3) for _ in range(2)) for n in sizes]
            found.append((*times, tuple(params.values())))
        except RuntimeError:
            continue
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--size", type=int, action="append", required=True)
    parser.add_argument("--seconds", type=float, default=30)
    args = parser.parse_args()
    kind, jobs = ("cpu", 1) if args.cpu else ("gpu", os.cpu_count() or 1)
    with multiprocessing.Manager() as manager, multiprocessing.Pool(jobs) as pool:
        task = (kind, args.size, args.seconds, manager.Lock())
        found = [trial for part in pool.starmap(search, [task] * jobs) for trial in part]
    print(f"{len(found)} sets of {NAMES}")
    for column, size in enumerate(args.size):
        for trial in sorted(found, key=lambda trial: trial[column])[:3]:  # noqa: B023
            print(f"{size}: {2e-9 * size**3 / trial[column]:.0f} GFLOP/s {trial[-1]}")


if __name__ == "__main__":
    main()
