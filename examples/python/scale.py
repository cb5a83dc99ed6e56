"""Tunes a kernel against NumPy, and runs the winner on PyOpenCL's arrays."""

import clprobe
import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

SOURCE = """kernel void scale(global float *dst, global const float *src, int n) {
    int i = get_global_id(0);
    if (i < n) dst[i] = 2 * src[i];
}"""

x = np.linspace(1, 2, 1000, dtype=np.float32)
best = clprobe.tune(
    SOURCE,
    "scale",
    args={"dst": clprobe.Out(x.shape, x.dtype), "src": x, "n": np.int32(x.size)},
    params={"WX": [32, 64]},
    global_size=["round_up(n, WX)"],
    local_size=["WX"],
    reference=lambda src, n: {"dst": 2 * src},
    records="out",
)

queue = cl.CommandQueue(cl.create_some_context(interactive=False))
src = cl_array.to_device(queue, x)
dst = cl_array.empty_like(src)
plan = clprobe.Store("out").plan(queue, "scale")
plan(dst=dst, src=src)
print(best["params"], "right:", np.array_equal(dst.get(), 2 * x))
