#include "tuner/measure/stand.h"

#include "tuner/measure/checker.h"

enum { LEAST_GUARD_BYTES = 16384, LEAST_SWEEP_BYTES = 256 << 20 };

static uint64_t ask_ulong(cl_device_id device, cl_device_info query)
{
    cl_ulong value = 0;
    return clGetDeviceInfo(device, query, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

clrec_status clr_stand_open(clr_stand *stand, const clr_device *device, clrec_error *error)
{
    *stand = (clr_stand){.device = device->id,
                         .is_cpu = device->type == CL_DEVICE_TYPE_CPU,
                         .guard_bytes = LEAST_GUARD_BYTES,
                         .local_mem_bytes = ask_ulong(device->id, CL_DEVICE_LOCAL_MEM_SIZE)};
    cl_uint align_bits = 0;
    if (clGetDeviceInfo(device->id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof align_bits, &align_bits,
                        NULL) == CL_SUCCESS &&
        align_bits / 8 > stand->guard_bytes)
        stand->guard_bytes = align_bits / 8;
    CLR_TRY(clr_device_context(device, &stand->context, error));
    cl_int code = CL_SUCCESS;
    stand->queue =
        clCreateCommandQueue(stand->context, device->id, CL_QUEUE_PROFILING_ENABLE, &code);
    return stand->queue ? CLREC_OK : clr_fail_cl(error, code, "clCreateCommandQueue");
}

/* Drivers understate their caches (NVIDIA leaves out its L2), hence the floor. */
static size_t sweep_bytes(cl_device_id device)
{
    uint64_t bytes = 4 * ask_ulong(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    uint64_t limits[] = {ask_ulong(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
                         ask_ulong(device, CL_DEVICE_GLOBAL_MEM_SIZE) / 32, UINT64_C(1) << 30};
    bytes = bytes < LEAST_SWEEP_BYTES ? LEAST_SWEEP_BYTES : bytes;
    for (size_t i = 0; i < CLR_COUNT(limits); i++)
        bytes = limits[i] && limits[i] < bytes ? limits[i] : bytes;
    return (size_t)bytes / 16 * 16;
}

clrec_status clr_stand_sweep_cache(clr_stand *stand, clrec_error *error)
{
    if (!stand->sweep) {
        cl_int code = CL_SUCCESS;
        stand->sweep_bytes = sweep_bytes(stand->device);
        stand->sweep =
            clCreateBuffer(stand->context, CL_MEM_READ_WRITE, stand->sweep_bytes, NULL, &code);
        if (!stand->sweep)
            return clr_fail_cl(error, code, "allocating the buffer for --cold-cache");
    }
    return clr_checker_sweep(stand, error);
}

void clr_stand_close(clr_stand *stand)
{
    clr_checker_destroy(stand->checker);
    if (stand->sweep)
        clReleaseMemObject(stand->sweep);
    if (stand->queue)
        clReleaseCommandQueue(stand->queue);
    if (stand->context)
        clReleaseContext(stand->context);
    *stand = (clr_stand){0};
}
