"""A PyOpenCL program for `exec --tuned`. It launches one kernel in each way that is named.

It prints each way with the second element of its result.
"""

import sys

import numpy as np
import pyopencl as cl

SOURCE = """kernel void scale(global float *dst, global const float *src, float gain)
{ dst[get_global_id(0)] = gain * src[get_global_id(0)]; }
kernel void rare(global float *dst) { dst[get_global_id(0)] += 1; }"""
COUNT = 4096

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
program = cl.Program(context, SOURCE).build()
scale, rare = program.scale, program.rare


def upload(values):
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values.astype(np.float32))


for way in sys.argv[1:]:
    src = upload(np.arange(COUNT) + (1000 if way == "data" else 0))
    dst = src if way == "aliased" else upload(np.zeros(COUNT + (way == "larger")))
    sizes = [COUNT // 2 if way == "global" else COUNT], [2 if way == "local" else 1]
    for _ in range(300 if way == "often" else 1):
        scale(queue, *sizes, dst, src, np.float32(3 if way == "gain" else 2)).wait()
    if way == "often":
        rare(queue, [4], [4], upload(np.arange(4))).wait()
    result = np.empty(2, np.float32)
    cl.enqueue_copy(queue, result, dst)
    print(way, float(result[1]))
