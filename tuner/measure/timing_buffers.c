#include "tuner/measure/timing_buffers.h"

#include <stdlib.h>

static bool reads_variables(const clr_expr *expr)
{
    const size_t *slots = NULL;
    return expr && clr_expr_slots(expr, &slots);
}

/* Restoring an `inout` buffer before each launch would copy all of the large one. */
static bool is_same_at_every_shape(const clr_dataset *dataset)
{
    for (size_t i = 0; i < dataset->env->op->arg_count; i++) {
        const clr_arg *arg = dataset->data[i].arg;
        if (dataset->data[i].bytes &&
            (arg->kind != CLR_ARG_BUFFER || arg->constant || arg->access == CLR_INOUT ||
             arg->has_expect || reads_variables(arg->fill.low) || reads_variables(arg->fill.high) ||
             reads_variables(arg->fill.value)))
            return false;
    }
    return true;
}

bool clr_timing_buffers_suit(const clr_timing_buffers *self, const clr_env *env,
                             const clr_launch *launch)
{
    if (!self->buffers.device_context || self->env->op != env->op)
        return false;
    if (!is_same_at_every_shape(&self->dataset))
        return json_equal(self->env->shape, env->shape);
    for (size_t i = 0; i < env->op->arg_count; i++)
        if (self->dataset.data[i].bytes && launch->args[i].bytes > self->dataset.data[i].bytes)
            return false;
    return true;
}

static void enlarge(clr_dataset *dataset, const json_t *reserve)
{
    for (size_t i = 0; i < dataset->env->op->arg_count; i++) {
        clr_data *data = &dataset->data[i];
        json_int_t wanted = json_integer_value(json_array_get(reserve, i));
        if (!data->bytes || wanted <= (json_int_t)data->bytes)
            continue;
        /* The block has room for an output twice, and pads each part. */
        dataset->block_bytes +=
            ((size_t)wanted - data->bytes + 1024) * (clr_data_is_output(data) ? 2 : 1);
        data->bytes = (size_t)wanted;
        ((clr_launch_arg *)dataset->sizes->args)[i].bytes = data->bytes;
    }
}

clrec_status clr_timing_buffers_make(clr_timing_buffers *self, clr_device_context *device_context,
                                     const clr_env *env, const json_t *reserve,
                                     const clr_text *blobs, clrec_error *error)
{
    clr_timing_buffers_clear(self);
    CLR_TRY(clr_env_create(env->op, env->shape, env->hw, &self->env, error));
    CLR_TRY(clr_dataset_init(&self->dataset, self->env, error));
    if (is_same_at_every_shape(&self->dataset))
        enlarge(&self->dataset, reserve);
    if (!(self->block = calloc(1, self->dataset.block_bytes + 1)))
        return clr_fail_memory(error);
    clr_dataset_place(&self->dataset, self->block);
    CLR_TRY(clr_dataset_fill(&self->dataset, blobs, error));
    CLR_TRY(clr_test_buffers_init(&self->buffers, device_context, &self->dataset, false, error));
    return clr_test_buffers_reset(&self->buffers, error);
}

void clr_timing_buffers_clear(clr_timing_buffers *self)
{
    clr_test_buffers_clear(&self->buffers);
    clr_dataset_clear(&self->dataset);
    clr_env_destroy(self->env);
    free(self->block);
    *self = (clr_timing_buffers){0};
}
