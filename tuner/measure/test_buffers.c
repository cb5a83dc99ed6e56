#include "tuner/measure/test_buffers.h"

#include "support/base/alloc.h"
#include "tuner/measure/device_check.h"
#include "tuner/measure/host_check.h"

#include <stdlib.h>

/*
 * Below this size, checking on the host is quicker than building the device's check. But it waits
 * for each buffer while others wait for the device, so after many checks that build pays.
 */
enum { MIN_DEVICE_CHECK_BYTES = 1 << 20, MAX_HOST_CHECKS = 64 };

/*
 * No two guards are alike, so copying one to another shows. An input's is a NaN, which spreads from
 * a read out of bounds; an output's is a plain number, which any arithmetic changes.
 */
static cl_uint guard_pattern(const clr_arg *arg, size_t index)
{
    return (arg->access == CLR_IN ? 0x7FF7FC01U : 0x3E9D3701U) + (cl_uint)(index % 250);
}

static bool wants_device_check(const clr_device_context *device_context, const clr_dataset *dataset,
                               size_t host_checks)
{
    bool pays = dataset->block_bytes >= MIN_DEVICE_CHECK_BYTES || host_checks >= MAX_HOST_CHECKS;
    bool wanted = device_context->check_place == CLR_CHECK_AUTO
                      ? pays && !device_context->is_cpu
                      : device_context->check_place == CLR_CHECK_ON_DEVICE;
    return wanted && !dataset->unchecked;
}

static clrec_status init_arg(clr_test_buffers *buffers, size_t index, clrec_error *error)
{
    const clr_data *data = &buffers->dataset->data[index];
    const clr_arg *arg = data->arg;
    clr_guarded_memory *memory = &buffers->memories[index];
    *memory = (clr_guarded_memory){.data = data, .guard_pattern = guard_pattern(arg, index)};
    if (arg->kind == CLR_ARG_SAMPLER) {
        cl_int code = CL_SUCCESS;
        buffers->samplers[index] = clCreateSampler(
            buffers->device_context->context, arg->normalized, arg->addressing, arg->filter, &code);
        if (!buffers->samplers[index])
            return clr_fail_cl(error, code, "making the sampler '%s'", arg->name);
    }
    if (!data->bytes)
        return CLREC_OK;
    CLR_TRY(clr_guarded_memory_resize(buffers->device_context, memory,
                                      &buffers->dataset->sizes->args[index], error));
    return buffers->checks_on_device
               ? clr_guarded_memory_upload_copies(buffers->device_context, memory, error)
               : CLREC_OK;
}

clrec_status clr_test_buffers_init(clr_test_buffers *buffers, clr_device_context *device_context,
                                   const clr_dataset *dataset, bool for_checks, clrec_error *error)
{
    size_t count = dataset->env->op->arg_count;
    *buffers = (clr_test_buffers){
        .device_context = device_context,
        .dataset = dataset,
        .count = count,
        .memories = clr_alloc(count, sizeof(clr_guarded_memory)),
        .parts = clr_alloc(count, sizeof(cl_mem)),
        .samplers = clr_alloc(count, sizeof(cl_sampler)),
        .checks_on_device = for_checks && wants_device_check(device_context, dataset, 0) &&
                            clr_checker_prepare(device_context, NULL) == CLREC_OK};
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < count && status == CLREC_OK; i++)
        status = init_arg(buffers, i, error);
    if (status != CLREC_OK)
        clr_test_buffers_clear(buffers);
    return status;
}

bool clr_test_buffers_should_move_check(const clr_test_buffers *buffers)
{
    return !buffers->checks_on_device && !buffers->device_context->checker_failed &&
           wants_device_check(buffers->device_context, buffers->dataset, buffers->check_count);
}

clrec_status clr_test_buffers_move_check(clr_test_buffers *buffers, clrec_error *error)
{
    clr_device_context *device_context = buffers->device_context;
    device_context->checker_failed = clr_checker_prepare(device_context, NULL) != CLREC_OK;
    buffers->checks_on_device = !device_context->checker_failed;
    for (size_t i = 0; i < buffers->count && buffers->checks_on_device; i++)
        if (buffers->dataset->data[i].bytes)
            CLR_TRY(clr_guarded_memory_upload_copies(device_context, &buffers->memories[i], error));
    return CLREC_OK;
}

static void release_parts(clr_test_buffers *buffers)
{
    for (size_t i = 0; i < buffers->count; i++) {
        if (buffers->parts[i])
            clReleaseMemObject(buffers->parts[i]);
        buffers->parts[i] = NULL;
    }
}

void clr_test_buffers_clear(clr_test_buffers *buffers)
{
    if (!buffers->device_context)
        return;
    clFinish(buffers->device_context->queue);
    release_parts(buffers);
    for (size_t i = 0; i < buffers->count; i++) {
        clr_guarded_memory_release(&buffers->memories[i]);
        if (buffers->samplers[i])
            clReleaseSampler(buffers->samplers[i]);
    }
    free(buffers->memories);
    free(buffers->parts);
    free(buffers->samplers);
    *buffers = (clr_test_buffers){0};
}

static cl_int set_arg(const clr_test_buffers *buffers, const clr_launch *launch, size_t index,
                      cl_kernel kernel, cl_uint position)
{
    const clr_arg *arg = &launch->op->args[index];
    const clr_launch_arg *given = &launch->args[index];
    cl_mem object = NULL;
    switch (arg->kind) {
    case CLR_ARG_SCALAR:
        return clSetKernelArg(kernel, position, given->bytes, given->value);
    case CLR_ARG_LOCAL:
        return clSetKernelArg(kernel, position, given->bytes, NULL);
    case CLR_ARG_SAMPLER:
        return clSetKernelArg(kernel, position, sizeof(cl_sampler), &buffers->samplers[index]);
    case CLR_ARG_ALIAS:
        object =
            buffers->parts[index] ? buffers->parts[index] : buffers->memories[arg->target].object;
        break;
    default:
        object = given->bytes ? buffers->memories[index].object : NULL;
    }
    return clSetKernelArg(kernel, position, sizeof(cl_mem), &object);
}

static clrec_status size_temps(clr_test_buffers *buffers, const clr_launch *launch,
                               clrec_error *error)
{
    release_parts(buffers);
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_arg *arg = &launch->op->args[i];
        const clr_launch_arg *size = &launch->args[i];
        bool is_memory = clr_arg_kind_is_memory(arg->kind);
        if (is_memory && arg->access == CLR_TEMP && size->bytes)
            CLR_TRY(clr_guarded_memory_resize(buffers->device_context, &buffers->memories[i], size,
                                              error));
        if (arg->kind == CLR_ARG_ALIAS && arg->offset && size->used)
            CLR_TRY(clr_guarded_memory_part(&buffers->memories[arg->target], size->offset_bytes,
                                            size->bytes, &buffers->parts[i], error));
    }
    return CLREC_OK;
}

clrec_status clr_test_buffers_bind(clr_test_buffers *buffers, clr_variant *variant,
                                   clrec_error *error)
{
    const clr_launch *launch = variant->launch;
    CLR_TRY(size_temps(buffers, launch, error));
    for (size_t s = 0; s < launch->step_count; s++) {
        const clr_step *step = launch->steps[s].step;
        for (cl_uint i = 0; i < step->arg_count; i++) {
            cl_int code = set_arg(buffers, launch, step->args[i], variant->kernels[s], i);
            bool mismatch = code == CL_INVALID_ARG_SIZE || code == CL_INVALID_ARG_VALUE ||
                            code == CL_INVALID_MEM_OBJECT || code == CL_INVALID_SAMPLER;
            if (mismatch)
                variant->cause = CLR_CAUSE_SIGNATURE_MISMATCH;
            if (code != CL_SUCCESS)
                return clr_fail_cl(error, code, "args[%zu]: %spassing '%s' as argument %u of '%s'",
                                   step->args[i], mismatch ? CLR_SIGNATURE_MISMATCH ": " : "",
                                   launch->op->args[step->args[i]].name, i, step->kernel);
        }
    }
    return CLREC_OK;
}

clrec_status clr_test_buffers_reset(clr_test_buffers *buffers, clrec_error *error)
{
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_guarded_memory *memory = &buffers->memories[i];
        if (memory->object && !(buffers->inputs_intact && memory->data->arg->access == CLR_IN))
            CLR_TRY(clr_guarded_memory_reset(buffers->device_context, memory, error));
    }
    buffers->inputs_intact = false;
    CLR_TRY_CL(error, clFinish, buffers->device_context->queue);
    return CLREC_OK;
}

clrec_status clr_test_buffers_rewind(clr_test_buffers *buffers, clrec_error *error)
{
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_guarded_memory *memory = &buffers->memories[i];
        if (memory->object && memory->data->arg->access == CLR_INOUT)
            CLR_TRY(clr_guarded_memory_reset(buffers->device_context, memory, error));
    }
    return CLREC_OK;
}

static clr_check_result check_memory(const clr_test_buffers *buffers,
                                     const clr_guarded_memory *memory, const unsigned char *content,
                                     clr_text *why)
{
    const clr_data *data = memory->data;
    if (!clr_guarded_memory_guards_hold(memory, content, why))
        return CLR_OUT_OF_BOUNDS;
    if (data->bytes && !(buffers->dataset->unchecked ? clr_data_is_plausible(data, content, why)
                                                     : clr_data_is_right(data, content, why)))
        return CLR_WRONG;
    if (buffers->checks_on_device && !clr_data_is_output(data)) {
        /*
         * The check on the device compares this input with a second copy there, and found a
         * difference. The input itself is intact, so the kernel must have written to that copy.
         */
        clr_text_printf(why, "a write far out of bounds hit the copy of '%s'", data->arg->name);
        return CLR_OUT_OF_BOUNDS;
    }
    return CLR_RIGHT;
}

static clrec_status check_on_host(clr_test_buffers *buffers, const cl_uint *suspect_flags,
                                  clr_check_result *verdict, clr_text *why, json_t *fingerprint,
                                  clrec_error *error)
{
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_guarded_memory *memory = &buffers->memories[i];
        const unsigned char *content = NULL;
        if (!memory->object || (buffers->checks_on_device && !suspect_flags[i]))
            continue;
        CLR_TRY(clr_guarded_memory_map(buffers->device_context, memory, &content, error));
        clr_text fault = {0};
        clr_check_result found = check_memory(buffers, memory, content, &fault);
        if (found > *verdict) {
            *verdict = found;
            clr_text_free(why);
            clr_text_add(why, clr_text_string(&fault));
        }
        clr_text_free(&fault);
        if (fingerprint && clr_data_is_output(memory->data))
            clr_data_fingerprint(memory->data, content, fingerprint);
        CLR_TRY(clr_guarded_memory_unmap(buffers->device_context, memory, content, error));
    }
    CLR_TRY_CL(error, clFinish, buffers->device_context->queue);
    return CLREC_OK;
}

clrec_status clr_test_buffers_check(clr_test_buffers *buffers, clr_check_result *verdict,
                                    clr_text *why, json_t *fingerprint, clrec_error *error)
{
    cl_uint *suspect_flags = clr_alloc(buffers->count, sizeof *suspect_flags);
    clrec_status status = CLREC_OK;
    *verdict = CLR_RIGHT;
    buffers->check_count++;
    if (buffers->checks_on_device)
        status = clr_checker_run(buffers->device_context, buffers->memories, buffers->count,
                                 suspect_flags, error);
    if (status == CLREC_OK)
        status = check_on_host(buffers, suspect_flags, verdict, why, fingerprint, error);
    buffers->inputs_intact = status == CLREC_OK && *verdict == CLR_RIGHT;
    free(suspect_flags);
    return status;
}
