#include "tuner/measure/device_check.h"

#include "records/device/program.h"
#include "support/base/alloc.h"
#include "support/base/embedded.h"

#include <stdlib.h>

extern const clr_embedded_file clr_checker_files[];

enum { MAX_SLOTS = 4096, GROUP_ITEMS = 256, MAX_ITEMS = 1 << 20 };

typedef struct argument {
    size_t size;
    const void *value;
} argument;

clrec_status clr_checker_prepare(clr_device_context *device_context, clrec_error *error)
{
    if (device_context->checker)
        return CLREC_OK;
    cl_program program;
    CLR_TRY(clr_program_from_source(device_context->context, device_context->device,
                                    clr_checker_files[0].data, "", &program, NULL, error));
    struct clr_checker *checker = clr_alloc(1, sizeof *checker);
    cl_int code = CL_SUCCESS;
    checker->program = program;
    checker->check = clCreateKernel(program, "check", &code);
    if (checker->check)
        checker->sweep = clCreateKernel(program, "sweep", &code);
    if (checker->sweep)
        checker->suspect_flags = clCreateBuffer(device_context->context, CL_MEM_READ_WRITE,
                                                MAX_SLOTS * sizeof(cl_uint), NULL, &code);
    if (!checker->suspect_flags) {
        clr_checker_destroy(checker);
        return clr_fail_cl(error, code, "preparing the check on the device");
    }
    device_context->checker = checker;
    return CLREC_OK;
}

static clrec_status launch(clr_device_context *device_context, cl_kernel kernel,
                           const argument *arguments, size_t count, size_t bytes,
                           clrec_error *error)
{
    for (cl_uint i = 0; i < count; i++)
        CLR_TRY_CL(error, clSetKernelArg, kernel, i, arguments[i].size, arguments[i].value);
    /* One size on a CPU, where each size can cost a compilation. */
    size_t items =
        device_context->is_cpu ? GROUP_ITEMS : (bytes / 32 / GROUP_ITEMS + 16) * GROUP_ITEMS;
    items = items < MAX_ITEMS ? items : MAX_ITEMS;
    CLR_TRY_CL(error, clEnqueueNDRangeKernel, device_context->queue, kernel, 1, NULL, &items, NULL,
               0, NULL, NULL);
    return CLREC_OK;
}

static clrec_status check_one(clr_device_context *device_context, const clr_guarded_memory *memory,
                              cl_uint slot, clrec_error *error)
{
    const clr_data *data = memory->data;
    CLR_TRY(clr_guarded_memory_expose(device_context, memory, error));
    cl_ulong guard_bytes = memory->guard_bytes;
    cl_ulong bytes = memory->bytes;
    cl_ulong checked_bytes = data->bytes;
    bool tolerant = clr_data_is_output(data) && data->arg->type.kind == CLR_FLOATING;
    cl_uint real_bytes = tolerant ? data->arg->type.scalar_bytes : 0;
    /* A little tighter than the host's test, to allow for the device's rounding. */
    cl_float rtol = (cl_float)(0.999 * data->rtol);
    cl_float atol = (cl_float)(0.999 * data->atol);
    const cl_mem *expected = memory->expected  ? &memory->expected
                             : memory->initial ? &memory->initial
                                               : &memory->block;
    const argument arguments[] = {
        {sizeof(cl_mem), &memory->block},
        {sizeof guard_bytes, &guard_bytes},
        {sizeof bytes, &bytes},
        {sizeof memory->guard_pattern, &memory->guard_pattern},
        {sizeof(cl_mem), expected},
        {sizeof checked_bytes, &checked_bytes},
        {sizeof real_bytes, &real_bytes},
        {sizeof rtol, &rtol},
        {sizeof atol, &atol},
        {sizeof(cl_mem), &device_context->checker->suspect_flags},
        {sizeof slot, &slot},
    };
    return launch(device_context, device_context->checker->check, arguments, CLR_COUNT(arguments),
                  data->bytes, error);
}

clrec_status clr_checker_run(clr_device_context *device_context, const clr_guarded_memory *memories,
                             size_t count, cl_uint *suspect_flags, clrec_error *error)
{
    const cl_uint zero = 0;
    cl_mem flags = device_context->checker->suspect_flags;
    for (size_t first = 0; first < count; first += MAX_SLOTS) {
        size_t slots = count - first < MAX_SLOTS ? count - first : MAX_SLOTS;
        CLR_TRY_CL(error, clEnqueueFillBuffer, device_context->queue, flags, &zero, sizeof zero, 0,
                   slots * sizeof zero, 0, NULL, NULL);
        for (cl_uint slot = 0; slot < slots; slot++)
            if (memories[first + slot].block)
                CLR_TRY(check_one(device_context, &memories[first + slot], slot, error));
        CLR_TRY_CL(error, clEnqueueReadBuffer, device_context->queue, flags, CL_TRUE, 0,
                   slots * sizeof zero, suspect_flags + first, 0, NULL, NULL);
    }
    return CLREC_OK;
}

clrec_status clr_flush_device_cache(clr_device_context *device_context, clrec_error *error)
{
    CLR_TRY(clr_device_context_make_sweep(device_context, error));
    CLR_TRY(clr_checker_prepare(device_context, error));
    if (!device_context->checker->sweep_zeroed) {
        const cl_uint zero = 0;
        CLR_TRY_CL(error, clEnqueueFillBuffer, device_context->queue, device_context->sweep, &zero,
                   sizeof zero, 0, device_context->sweep_bytes, 0, NULL, NULL);
        device_context->checker->sweep_zeroed = true;
    }
    cl_ulong count = device_context->sweep_bytes / 16;
    const argument arguments[] = {{sizeof(cl_mem), &device_context->sweep},
                                  {sizeof count, &count},
                                  {sizeof(cl_mem), &device_context->checker->suspect_flags}};
    return launch(device_context, device_context->checker->sweep, arguments, CLR_COUNT(arguments),
                  device_context->sweep_bytes, error);
}
