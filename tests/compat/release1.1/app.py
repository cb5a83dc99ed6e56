"""The program that was captured and learned. It prints 2 * 5, as its kernel computes it."""

import numpy as np
import pyopencl as cl

SOURCE = """kernel void double_it(global float *y, global const float *x)
{ y[get_global_id(0)] = 2 * x[get_global_id(0)]; }"""

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
values = np.arange(64, dtype=np.float32)
x, y = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values) for _ in range(2))
cl.Program(context, SOURCE).build().double_it(queue, [64], [1], y, x)
cl.enqueue_copy(queue, values, y)
print(values[5])
