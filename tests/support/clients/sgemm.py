"""One CLBlast SGEMM call through ctypes. Prints its time, the device and the result's hash."""

import argparse
import ctypes as c
import hashlib
import json
import time

import numpy as np

DEVICE_TYPES = {"cpu": 2, "gpu": 4, "any": 0xFFFFFFFF}
DEVICE_NAME, READ_WRITE_COPY = 0x102B, 1 | 32
ROW_MAJOR, NO_TRANSPOSE = 101, 111

cl = c.CDLL("libOpenCL.so.1")
clblast = c.CDLL("libclblast.so.1")
for creator in (cl.clCreateContext, cl.clCreateCommandQueue, cl.clCreateBuffer):
    creator.restype = c.c_void_p


def first_device(kind: str) -> c.c_void_p:
    platforms, count = (c.c_void_p * 16)(), c.c_uint()
    cl.clGetPlatformIDs(16, platforms, c.byref(count))
    for platform in platforms[: count.value]:
        device = c.c_void_p()
        wanted = c.c_uint64(DEVICE_TYPES[kind])
        if cl.clGetDeviceIDs(c.c_void_p(platform), wanted, 1, c.byref(device), None) == 0:
            return device
    raise SystemExit(f"no OpenCL device of type {kind}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=64)
    parser.add_argument("--type", choices=DEVICE_TYPES, default="any")
    options = parser.parse_args()

    device = first_device(options.type)
    name = c.create_string_buffer(512)
    cl.clGetDeviceInfo(device, DEVICE_NAME, c.c_size_t(512), name, None)
    context = c.c_void_p(cl.clCreateContext(None, 1, c.byref(device), None, None, None))
    queue = c.c_void_p(cl.clCreateCommandQueue(context, device, c.c_uint64(0), None))

    a, b, result = np.random.default_rng(1).random((3, options.size, options.size), np.float32)
    n, zero, size = c.c_size_t(options.size), c.c_size_t(0), c.c_size_t(a.nbytes)
    flags = c.c_uint64(READ_WRITE_COPY)
    on_a, on_b, on_result = (
        c.c_void_p(cl.clCreateBuffer(context, flags, size, c.c_void_p(host.ctypes.data), None))
        for host in (a, b, result)
    )
    cl.clFinish(queue)

    layout = (ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, n, n, n)
    product = (c.c_float(1), on_a, zero, n, on_b, zero, n)
    target = (c.c_float(0), on_result, zero, n)
    start = time.perf_counter_ns()
    status = clblast.CLBlastSgemm(*layout, *product, *target, c.byref(queue), None)
    returned = time.perf_counter_ns()
    cl.clFinish(queue)
    finished = time.perf_counter_ns()
    if status:
        raise SystemExit(f"CLBlastSgemm gave {status}")

    host = c.c_void_p(result.ctypes.data)
    cl.clEnqueueReadBuffer(queue, on_result, 1, zero, size, host, 0, None, None)
    np.testing.assert_allclose(result, a @ b, rtol=1e-4)
    report = {
        "device": name.value.decode(),
        "return_ns": returned - start,
        "finish_ns": finished - start,
        "sha256": hashlib.sha256(result.tobytes()).hexdigest(),
    }
    print(json.dumps(report))


if __name__ == "__main__":
    main()
