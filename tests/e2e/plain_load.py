"""Runs tuning.KERNEL from a .clbin with OpenCL's own calls alone. Usage: FILE GLOBAL LOCAL"""

import ctypes as c
import sys
from pathlib import Path

cl = c.CDLL("libOpenCL.so.1")


def create(name, *args):
    function, code = getattr(cl, name), c.c_int()
    function.restype = c.c_void_p
    made = c.c_void_p(function(*args, c.byref(code)))
    assert code.value == 0, (name, code.value)
    return made


def call(name, *args):
    assert getattr(cl, name)(*args) == 0, name


def size(number):
    return c.byref(c.c_size_t(number))


binary, count, local = Path(sys.argv[1]).read_bytes(), int(sys.argv[2]), int(sys.argv[3])
platform, device = c.c_void_p(), c.c_void_p()
call("clGetPlatformIDs", 1, c.byref(platform), None)
call("clGetDeviceIDs", platform, c.c_uint64(0xFFFFFFFF), 1, c.byref(device), None)
context = create("clCreateContext", None, 1, c.byref(device), None, None)
queue = create("clCreateCommandQueue", context, device, c.c_uint64(0))
given = (c.byref(device), size(len(binary)), c.byref(c.c_char_p(binary)), None)
program = create("clCreateProgramWithBinary", context, 1, *given)
call("clBuildProgram", program, 0, None, None, None, None)
kernel = create("clCreateKernel", program, b"twice")
data = (c.c_float * count)(*range(count))
whole, copy_host_data = c.c_size_t(c.sizeof(data)), c.c_uint64(32)
dst, src = (create("clCreateBuffer", context, copy_host_data, whole, data) for _ in range(2))
for index, value in enumerate([dst, src, c.c_int(count), c.c_uint64(0)]):
    call("clSetKernelArg", kernel, index, c.c_size_t(c.sizeof(value)), c.byref(value))
call("clEnqueueNDRangeKernel", queue, kernel, 1, None, size(count), size(local), 0, None, None)
call("clEnqueueReadBuffer", queue, dst, 1, c.c_size_t(0), whole, data, 0, None, None)
print(*map(int, data))
