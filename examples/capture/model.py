"""Stands in for a framework: a program with one generated kernel, which knows nothing of clprobe.

It needs PyOpenCL. See docs/guide/capture.md.
"""

import numpy as np
import pyopencl as cl

COUNT = 10000
SOURCE = """
kernel void generated_scale(global float *dst, global const float *src)
{
    dst[get_global_id(0)] = 1.5f * src[get_global_id(0)];
}
"""


def main() -> None:
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    values = np.linspace(-1, 1, COUNT, dtype=np.float32)
    result = np.zeros_like(values)
    flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
    src, dst = (cl.Buffer(context, flags, hostbuf=host) for host in (values, result))

    kernel = cl.Kernel(cl.Program(context, SOURCE).build(), "generated_scale")
    kernel(queue, (COUNT,), (8,), dst, src)
    cl.enqueue_copy(queue, result, dst)
    np.testing.assert_allclose(result, 1.5 * values)
    print(f"Scaled {COUNT} numbers.")


if __name__ == "__main__":
    main()
