"""PyOpenCL programs for the layer's tests. Each checks its own results. Usage: scenes.py SCENE"""

import contextlib
import ctypes
import os
import subprocess
import sys
import threading

import numpy as np
import pyopencl as cl
import pyopencl.array

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)

ADD = "kernel void add(global int *data, int step) { data[get_global_id(0)] += step; }"

KINDS = """
#if WIDE
typedef float2 real;
#else
typedef int real;
#endif
typedef struct { int shift; float scale; } settings;
kernel void kinds(global real *dst, constant float *table, local float *tile, settings how,
                  int2 pair, ulong big, float infinite, global int *absent, global int *hidden)
{
    size_t i = get_global_id(0);
    tile[get_local_id(0)] = table[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float value = tile[1 - get_local_id(0)] * how.scale + how.shift + pair.y + (big & 7);
    dst[i] = value + isinf(infinite) + (absent == 0) + hidden[i];
}
kernel void shrink(read_only image2d_t src, read_only image2d_t again, sampler_t how,
                   write_only image2d_t dst)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(dst, at, (read_imagef(src, how, at * 2) + read_imagef(again, how, at + 7)) / 2);
}
kernel void deep(read_only image3d_t volume, global int *dst) { *dst = get_image_depth(volume); }
"""

SHIFT = """
kernel void shift(global int *dst, global const int *src)
{
    for (int i = 0; i < 64; i++)
        dst[i] = src[i] + 1;
}
"""


def upload(array, flags=cl.mem_flags.READ_WRITE):
    return cl.Buffer(context, flags | cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def download(buffer, dtype=np.int32, on=queue):
    host = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(on, host, buffer)
    return host


def build(source, *options):
    return cl.Program(context, source).build(list(options))


def system_loader():
    """For the calls that PyOpenCL lacks."""
    system = ctypes.CDLL("libOpenCL.so.1")
    system.clGetPlatformIDs(0, None, ctypes.byref(ctypes.c_uint()))
    return system


def handle_of(thing):
    return ctypes.c_void_p(thing.int_ptr)


def arrays():
    """Kernels that PyOpenCL writes itself, with its own headers."""
    host = np.arange(100, dtype=np.float32) + 1j
    on_device = cl.array.to_device(queue, host)
    np.testing.assert_allclose((on_device * on_device).get(), host * host, rtol=1e-5)
    print("squared")


def kinds():
    program = build(KINDS, "-DWIDE=1")
    dst = upload(np.zeros(12, np.float32))
    table = upload(np.arange(6, dtype=np.float32), cl.mem_flags.READ_ONLY)
    hidden = upload(np.full(6, 100, np.int32), cl.mem_flags.HOST_NO_ACCESS)
    how = np.array((3, 0.5), [("shift", np.int32), ("scale", np.float32)])
    scalars = (how.tobytes(), cl.cltypes.make_int2(1, 2), np.uint64(2**64 - 1), np.float32("inf"))
    arguments = (dst, table, cl.LocalMemory(8), *scalars, None, hidden)
    program.kinds(queue, (4,), (2,), *arguments, global_offset=(2,))
    assert download(dst, np.float32)[::2].tolist() == [0, 0, 115.5, 115, 116.5, 116]

    pixels = np.arange(8 * 8 * 4, dtype=np.uint8).reshape(8, 8, 4)
    layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
    copy = cl.mem_flags.COPY_HOST_PTR
    src = cl.create_image(context, copy, layout, (8, 8), hostbuf=pixels)
    small = cl.create_image(context, copy, layout, (4, 4), hostbuf=np.zeros(64, np.uint8))
    sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
    program.shrink(queue, (4, 4), None, src, src, sampler, small)
    volume = cl.create_image(context, copy, layout, (4, 4, 4), hostbuf=pixels)
    program.deep(queue, (1,), (1,), volume, dst)
    assert download(dst)[0] == 4


def overlaps():
    """One buffer twice, then sub-buffers: apart, overlapping, and inside the other argument."""
    shift = build(SHIFT).shift
    unit = max(context.devices[0].mem_base_addr_align // 8, 256)
    whole = upload(np.arange(unit, dtype=np.int32))
    shift(queue, (1,), (1,), whole, whole)
    shift(queue, (1,), (1,), whole[unit : 2 * unit], whole[2 * unit : 3 * unit])
    shift(queue, (1,), (1,), whole[2 * unit : 4 * unit], whole[unit : 3 * unit])
    shift(queue, (1,), (1,), whole[unit : 2 * unit], whole)
    queue.finish()


def work(program, step):
    own = cl.CommandQueue(
        context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE
    )
    add, data = cl.Kernel(program, "add"), upload(np.zeros(16, np.int32))
    events = []
    for _ in range(10):
        events = [add(own, (16,), (4,), data, np.int32(step), wait_for=events)]
    cl.wait_for_events(events)
    return download(data, on=own).tolist() == [10 * step] * 16


def crowd():
    """Steps 1 and 2 in two threads each, and step 1 again in a child that leaves abruptly."""
    program, results = build(ADD), []
    threads = [
        threading.Thread(target=lambda step=step: results.append(work(program, step)))
        for step in (1, 2, 1, 2)
    ]
    for thread in threads:
        thread.start()
    subprocess.run([sys.executable, __file__, "child"], check=True, cwd="/")
    for thread in threads:
        thread.join()
    assert results == [True] * 4


def child():
    os._exit(0 if work(build(ADD), 1) else 1)


def gated():
    """Step 1 only ever waits for this very thread. Step 2 does at first, and later runs freely."""
    add, data = build(ADD).add, upload(np.zeros(16, np.int32))
    gate = cl.UserEvent(context)
    add(queue, (16,), (4,), data, np.int32(1), wait_for=[gate])
    add(queue, (16,), (4,), data, np.int32(2))
    gate.set_status(cl.command_execution_status.COMPLETE)
    add(queue, (16,), (4,), data, np.int32(2))
    assert download(data).tolist() == [5] * 16


def cancelled():
    """Step 1 waits for a user event that has failed. Step 2 is on another queue."""
    add, data = build(ADD).add, upload(np.zeros(16, np.int32))
    gate, doomed = cl.UserEvent(context), cl.CommandQueue(context)
    gate.set_status(-1)
    with contextlib.suppress(cl.Error):
        add(doomed, (16,), (4,), upload(np.zeros(16, np.int32)), np.int32(1), wait_for=[gate])
    add(queue, (16,), (4,), data, np.int32(2))
    os._exit(0 if download(data).tolist() == [2] * 16 else 1)


def called_back():
    """Steps 1 and 2 are launched from an event callback, and step 2 then from this thread."""
    system, add, data = system_loader(), build(ADD).add, upload(np.zeros(16, np.int32))
    launched = threading.Event()

    @ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)
    def launch(_event, _status, first_step):
        for step in (first_step, 2):
            add(queue, (16,), (4,), data, np.int32(step))
        launched.set()

    gate = cl.UserEvent(context)
    filled = cl.enqueue_fill_buffer(queue, data, np.int32(10), 0, data.size, wait_for=[gate])
    assert system.clSetEventCallback(handle_of(filled), 0, launch, ctypes.c_void_p(1)) == 0
    gate.set_status(cl.command_execution_status.COMPLETE)
    launched.wait()
    add(queue, (16,), (4,), data, np.int32(2))
    assert download(data).tolist() == [15] * 16


def late_flush():
    """For lazy_layer.c: the launch is behind a barrier for a queue that is flushed later."""
    add, data = build(ADD).add, upload(np.zeros(16, np.int32))
    cl.CommandQueue(context).finish()  # one that is gone by then
    other = cl.CommandQueue(context)
    cl.CommandQueue.from_int_ptr(other.int_ptr).finish()  # retained and released
    filled = cl.enqueue_fill_buffer(other, data, np.int32(10), 0, data.size)
    cl.enqueue_barrier(queue, wait_for=[filled])
    assert filled.command_execution_status == cl.command_execution_status.QUEUED
    add(queue, (16,), (4,), data, np.int32(1))
    other.flush()
    assert download(data).tolist() == [11] * 16


def steps():
    """Five distinct launches of 4 KiB, and a second kernel."""
    program = build(ADD + ADD.replace("add", "other"))
    add, data = program.add, upload(np.zeros(1024, np.int32))
    for step in range(1, 6):
        add(queue, (16,), (4,), data, np.int32(step))
    program.other(queue, (16,), (4,), data, np.int32(1))
    queue.finish()


def unstatable():
    """No work-items, a smaller last work-group, and shared virtual memory in two ways."""
    source = "kernel void peek(global ulong *at, global int *dst) { *dst = *(global int *)*at; }"
    program, dst = build(ADD + source), upload(np.zeros(16, np.int32))
    add, peek = program.add, program.peek
    for sizes in [((0,), None), ((6,), (4,))]:
        with contextlib.suppress(cl.Error):
            add(queue, *sizes, dst, np.int32(1))
    shared = cl.fsvm_empty(context, 1, np.int32)
    shared[0] = 8
    add(queue, (1,), (1,), cl.SVM(shared), np.int32(1))
    pointers, svm_ptrs = np.uint64([shared.ctypes.data]), 0x11B6
    given = (svm_ptrs, ctypes.c_size_t(8), ctypes.c_void_p(pointers.ctypes.data))
    assert system_loader().clSetKernelExecInfo(handle_of(peek), *given) == 0
    peek.clone()(queue, (1,), (1,), upload(pointers), dst)
    assert download(dst)[0] == 9


def write_binary():
    sys.stdout.buffer.write(build(ADD).binaries[0])


def from_binary():
    """Another process compiles, as when a program has a cache on disk."""
    binary = subprocess.check_output([sys.executable, __file__, "write_binary"])
    program = cl.Program(context, context.devices, [binary]).build()
    data = upload(np.zeros(16, np.int32))
    program.add(queue, (16,), (4,), data, np.int32(1))
    assert download(data).tolist() == [1] * 16


def two_loaders():
    """Builds through the system's loader, and launches through the one in PyOpenCL's wheel."""
    system = system_loader()
    system.clCreateProgramWithSource.restype = ctypes.c_void_p
    source = ctypes.byref(ctypes.c_char_p(ADD.encode()))
    handle = system.clCreateProgramWithSource(handle_of(context), 1, source, None, None)
    assert system.clBuildProgram(ctypes.c_void_p(handle), 0, None, None, None, None) == 0
    data = upload(np.zeros(16, np.int32))
    cl.Kernel(cl.Program.from_int_ptr(handle), "add")(queue, (16,), (4,), data, np.int32(7))
    assert download(data).tolist() == [7] * 16


def two_devices():
    """Builds for the second device of a context only, and reads the binaries."""
    devices = cl.get_platforms()[0].get_devices()
    both = cl.Context(devices)
    program = cl.Program(both, ADD).build(devices=devices[1:])
    second = cl.CommandQueue(both, devices[1])
    data = cl.Buffer(both, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(16, np.int32))
    program.add(second, (16,), (4,), data, np.int32(3))
    assert download(data, on=second).tolist() == [3] * 16
    print([size > 0 for size in program.binary_sizes])


def sub_devices():
    """Builds for a context of sub-devices, without and with a list of them."""
    parts = context.devices[0].create_sub_devices([cl.device_partition_property.EQUALLY, 1])[:2]
    divided = cl.Context(parts)
    last = cl.CommandQueue(divided, parts[-1])
    for step, devices in enumerate([None, parts], 1):
        program = cl.Program(divided, ADD).build([f"-DBUILD={step}"], devices)
        assert program.get_build_info(parts[-1], cl.program_build_info.STATUS) == 0
        data = cl.Buffer(divided, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.zeros(16, np.int32))
        program.add(last, (16,), (4,), data, np.int32(step))
        assert download(data, on=last).tolist() == [step] * 16


def built_apart():
    """Builds one program for each device in turn, with other options, and launches on each."""
    devices = cl.get_platforms()[0].get_devices()
    both = cl.Context(devices)
    program = cl._cl._Program(both, "kernel void idle(void) {}")
    for number, device in enumerate(devices):
        program._build(f"-DNUMBER={number}".encode(), [device])
    for device in devices:
        with contextlib.suppress(cl.Error):
            cl.Kernel(program, "idle")(cl.CommandQueue(both, device), (1,), (1,))


def warm_up():
    """A kernel with fixed weights sees zeros, then ones, then real data, then zeros again."""
    source = """kernel void weigh(global int *dst, global const int *src, global const int *by)
                { int i = get_global_id(0); dst[i] = src[i] * by[i]; }"""
    weigh = build(source).weigh
    ramp = np.arange(16, dtype=np.int32)
    dst, src, by = upload(ramp * 0), upload(ramp * 0), upload(ramp)
    for values in [ramp * 0] * 40 + [ramp * 0 + 1, ramp + 5, ramp * 0]:
        cl.enqueue_copy(queue, src, values)
        weigh(queue, (16,), (4,), dst, src, by)
        assert (download(dst) == values * ramp).all()


def abrupt_exit():
    """Ends as a worker of multiprocessing does."""
    add = build(ADD).add
    add(queue, (4,), None, upload(np.zeros(4, np.int32)), np.int32(1)).wait()
    os._exit(0)


def failed_build():
    program = cl._cl._Program(context, "nonsense")
    with contextlib.suppress(cl.Error):
        program._build(b"-DONE=1")
    print(program.get_build_info(context.devices[0], cl.program_build_info.OPTIONS))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
