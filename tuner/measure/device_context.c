#include "tuner/measure/device_context.h"

#include "probe/device/timing.h"

#include <stdlib.h>

enum { MIN_GUARD_BYTES = 16384, MIN_SWEEP_BYTES = 256 << 20 };

static uint64_t ask_ulong(cl_device_id device, cl_device_info query)
{
    cl_ulong value = 0;
    return clGetDeviceInfo(device, query, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

/* Drivers understate their caches (NVIDIA leaves out its L2), hence the floor. */
static size_t sweep_bytes(cl_device_id device)
{
    uint64_t bytes = 4 * ask_ulong(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    uint64_t limits[] = {ask_ulong(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                         ask_ulong(device, CL_DEVICE_GLOBAL_MEM_SIZE) / 32, UINT64_C(1) << 30};
    bytes = bytes < MIN_SWEEP_BYTES ? MIN_SWEEP_BYTES : bytes;
    for (size_t i = 0; i < CLR_COUNT(limits); i++)
        bytes = limits[i] && limits[i] < bytes ? limits[i] : bytes;
    return (size_t)bytes / 16 * 16;
}

void clr_checker_destroy(struct clr_checker *checker)
{
    if (!checker)
        return;
    if (checker->suspect_flags)
        clReleaseMemObject(checker->suspect_flags);
    if (checker->check)
        clReleaseKernel(checker->check);
    if (checker->sweep)
        clReleaseKernel(checker->sweep);
    if (checker->program)
        clReleaseProgram(checker->program);
    free(checker);
}

clrec_status clr_device_context_open(clr_device_context *device_context, const clr_device *device,
                                     clrec_error *error)
{
    *device_context =
        (clr_device_context){.device = device->id,
                             .is_cpu = device->type == CL_DEVICE_TYPE_CPU,
                             .guard_bytes = MIN_GUARD_BYTES,
                             .local_mem_bytes = ask_ulong(device->id, CL_DEVICE_LOCAL_MEM_SIZE)};
    cl_uint align_bits = 0;
    if (clGetDeviceInfo(device->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof align_bits, &align_bits,
                        NULL) == CL_SUCCESS &&
        align_bits / 8 > device_context->guard_bytes)
        device_context->guard_bytes = align_bits / 8;
    CLR_TRY(clr_device_create_context(device, &device_context->context, error));
    return clr_timing_queue_create(device_context->context, device->id, &device_context->queue,
                                   error);
}

clrec_status clr_device_context_make_sweep(clr_device_context *device_context, clrec_error *error)
{
    if (!device_context->sweep) {
        cl_int code = CL_SUCCESS;
        device_context->sweep_bytes = sweep_bytes(device_context->device);
        device_context->sweep = clCreateBuffer(device_context->context, CL_MEM_READ_WRITE,
                                               device_context->sweep_bytes, NULL, &code);
        if (!device_context->sweep)
            return clr_fail_cl(error, code, "allocating the buffer for --cold-cache");
    }
    return CLREC_OK;
}

void clr_device_context_close(clr_device_context *device_context)
{
    clr_checker_destroy(device_context->checker);
    if (device_context->sweep)
        clReleaseMemObject(device_context->sweep);
    if (device_context->queue)
        clReleaseCommandQueue(device_context->queue);
    if (device_context->context)
        clReleaseContext(device_context->context);
    *device_context = (clr_device_context){0};
}
