#include "tuner/measure/relaunch.h"

#include "support/base/alloc.h"
#include "tuner/measure/bulk.h"

#include <stdlib.h>
#include <string.h>

static bool is_gap(const clr_data *data, const clr_scalar_place *place)
{
    const unsigned char *expected = data->expected + place->at, *poison = data->initial + place->at;
    return *expected == *poison && !place->is_padding &&
           memcmp(expected, poison, place->type->scalar_bytes) == 0;
}

bool clr_data_has_gaps(const clr_data *data)
{
    const clr_type *type = &data->arg->type;
    if (!data->bytes || data->arg->access != CLR_OUT)
        return false;
    if (!type->fields && type->lanes == type->stored_lanes)
        return !clr_bulk_all_differ(data->expected, data->initial, data->bytes, type->scalar_bytes);
    for (size_t i = 0, count = clr_data_scalar_count(data); i < count; i++) {
        clr_scalar_place place = clr_type_place(type, i);
        if (is_gap(data, &place))
            return true;
    }
    return false;
}

static clrec_status poison_around_gaps(clr_device_context *device_context,
                                       const clr_guarded_memory *memory, cl_uchar byte,
                                       clrec_error *error)
{
    const clr_data *data = memory->data;
    clr_data poisoned = *data;
    poisoned.initial = memset(clr_alloc(data->bytes, 1), byte, data->bytes);
    for (size_t i = 0; i < clr_data_scalar_count(data); i++) {
        clr_scalar_place place = clr_type_place(&data->arg->type, i);
        if (is_gap(data, &place))
            memcpy(poisoned.initial + place.at, data->initial + place.at, place.type->scalar_bytes);
    }
    clr_guarded_memory view = *memory;
    view.data = &poisoned;
    view.initial = NULL;
    clrec_status status = clr_guarded_memory_reset(device_context, &view, error);
    /* The write reads the host's bytes until then. */
    cl_int code = clFinish(device_context->queue);
    free(poisoned.initial);
    return status != CLREC_OK || code == CL_SUCCESS ? status : clr_fail_cl(error, code, "clFinish");
}

clrec_status clr_test_buffers_repoison(clr_test_buffers *buffers, cl_uchar byte, clrec_error *error)
{
    CLR_TRY(clr_test_buffers_reset(buffers, error));
    for (size_t i = 0; i < buffers->count; i++) {
        clr_guarded_memory *memory = &buffers->memories[i];
        if (!memory->object)
            continue;
        clr_access access = memory->data->arg->access;
        CLR_TRY(clr_guarded_memory_repoison(buffers->device_context, memory, byte,
                                            access == CLR_OUT || access == CLR_TEMP, error));
        if (clr_data_has_gaps(memory->data))
            CLR_TRY(poison_around_gaps(buffers->device_context, memory, byte, error));
    }
    CLR_TRY_CL(error, clFinish, buffers->device_context->queue);
    return CLREC_OK;
}

clrec_status clr_test_buffers_reset_but_temps(clr_test_buffers *buffers, clrec_error *error)
{
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_guarded_memory *memory = &buffers->memories[i];
        if (memory->object && memory->data->arg->access != CLR_TEMP)
            CLR_TRY(clr_guarded_memory_reset(buffers->device_context, memory, error));
    }
    CLR_TRY_CL(error, clFinish, buffers->device_context->queue);
    return CLREC_OK;
}

/* The old buffers go before the new ones come, since the device may not hold both. */
clrec_status clr_test_buffers_switch(clr_test_buffers *buffers, const clr_dataset *dataset,
                                     clrec_error *error)
{
    clr_device_context *device_context = buffers->device_context;
    size_t count = buffers->count;
    clr_guarded_memory *temps = clr_alloc(count, sizeof *temps);
    for (size_t i = 0; i < count; i++) {
        if (dataset->data[i].arg->access == CLR_TEMP) {
            temps[i] = buffers->memories[i];
            temps[i].data = &dataset->data[i];
            buffers->memories[i] = (clr_guarded_memory){0};
        }
    }
    clr_test_buffers_clear(buffers);
    clrec_status status = clr_test_buffers_init(buffers, device_context, dataset, true, error);
    for (size_t i = 0; i < count; i++) {
        if (status == CLREC_OK && temps[i].data)
            buffers->memories[i] = temps[i];
        else
            clr_guarded_memory_release(&temps[i]);
    }
    free(temps);
    return status;
}

static bool is_untouched(const clr_guarded_memory *memory, const unsigned char *content, int poison)
{
    static const cl_uint usual = CLR_POISON;
    const clr_data *data = memory->data;
    size_t bytes = data->bytes ? data->bytes : memory->bytes / sizeof usual * sizeof usual;
    for (size_t i = 0; i < bytes; i++) {
        int reset = data->bytes ? data->initial[i] : ((const cl_uchar *)&usual)[i % sizeof usual];
        if (content[i] != reset && content[i] != poison)
            return false;
    }
    return true;
}

clrec_status clr_test_buffers_look_untouched(const clr_test_buffers *buffers,
                                             const clr_launch *launch, int poison, bool *untouched,
                                             clrec_error *error)
{
    bool is_pipeline = launch->step_count > 1, any = false, all = true;
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_guarded_memory *memory = &buffers->memories[i];
        const unsigned char *content = NULL;
        if (!memory->object)
            continue;
        const clr_arg *arg = memory->data->arg;
        bool is_used_temp =
            arg->access == CLR_TEMP && arg->kind == CLR_ARG_BUFFER && launch->args[i].used;
        if (!clr_data_is_output(memory->data) && !(is_pipeline && is_used_temp))
            continue;
        CLR_TRY(clr_guarded_memory_map(buffers->device_context, memory, &content, error));
        bool is_as_before = is_untouched(memory, content, poison);
        CLR_TRY(clr_guarded_memory_unmap(buffers->device_context, memory, content, error));
        any |= is_as_before;
        all &= is_as_before;
    }
    *untouched = is_pipeline ? any : all;
    return CLREC_OK;
}
