#include "tuner/worker/audit_data.h"

#include "support/base/alloc.h"
#include "tuner/measure/reference_output.h"
#include "tuner/measure/relaunch.h"
#include "tuner/worker/programs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * Numbers of one sign add up to much more than the spec's tolerance was chosen for, and the
 * reference rounds too. The faults that such a draw is meant for are gross ones.
 */
static const double ONE_SIDED_RTOL = 2e-3, ONE_SIDED_HALF_RTOL = 0.1;

bool clr_op_can_redraw(const clr_op *op)
{
    bool has_random = false;
    for (size_t i = 0; i < op->arg_count; i++) {
        const clr_arg *arg = &op->args[i];
        if (arg->has_expect)
            return false;
        has_random |= (arg->kind == CLR_ARG_BUFFER || arg->kind == CLR_ARG_IMAGE) &&
                      (arg->access == CLR_IN || arg->access == CLR_INOUT) &&
                      arg->fill.kind == CLR_FILL_RANDOM;
    }
    return has_random;
}

static void lend_blob(const clr_op *op, const clr_fill *fill, unsigned char *bytes, size_t size,
                      clr_text *blobs)
{
    for (size_t i = 0; fill->kind == CLR_FILL_BLOB && i < op->blob_count; i++)
        if (clr_digest_equal(&op->blobs[i], &fill->blob))
            blobs[i] = (clr_text){.data = (char *)bytes, .size = size};
}

/* Only one worker is sent the data files, but the tuned case's data has a copy of each. */
static clrec_status fill(clr_dataset *dataset, const clr_case *tuned, clrec_error *error)
{
    const clr_op *op = tuned->op;
    clr_text *blobs = clr_alloc(op->blob_count, sizeof *blobs);
    for (size_t i = 0; i < op->arg_count; i++) {
        const clr_data *data = &tuned->dataset.data[i];
        if (data->bytes && data->arg->access != CLR_OUT)
            lend_blob(op, &data->arg->fill, data->initial, data->bytes, blobs);
        if (data->arg->has_expect)
            lend_blob(op, &data->arg->expect, data->expected, data->bytes, blobs);
    }
    clrec_status status = clr_dataset_fill(dataset, blobs, error);
    free(blobs);
    return status;
}

clrec_status clr_audit_variant_create(clr_variant *variant, const clr_audit_source *source,
                                      clr_launch *launch, cl_program program, clrec_error *error)
{
    CLR_TRY(clr_variant_create(variant, launch, program, error));
    if (source->is_tuned_shape || !source->worker->compiles_at_launch)
        return CLREC_OK;
    /* PoCL would choose another local size for each shape, and compile for each. */
    for (size_t i = 0; i < launch->step_count; i++) {
        clr_launch_step *step = (clr_launch_step *)&launch->steps[i];
        size_t required[3] = {0};
        if (!step->has_local &&
            clGetKernelWorkGroupInfo(variant->kernels[i], source->worker->device_context.device,
                                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required,
                                     NULL) == CL_SUCCESS &&
            !required[0]) {
            step->has_local = true;
            step->local[0] = step->local[1] = step->local[2] = 1;
        }
    }
    return CLREC_OK;
}

/* NULL if the spec has no reference, or its reference variant is not valid at this shape. */
static clr_launch *reference_launch(const clr_audit_source *source)
{
    clr_env *env = source->env;
    const json_t *params =
        source->reference_variant ? source->reference_variant : env->op->reference_params;
    clr_launch *launch = NULL;
    const clr_expr *broken = NULL;
    clrec_error error;
    if (!params)
        return clr_launch_create_reference(env, &launch, &error) == CLREC_OK ? launch : NULL;
    bool valid =
        clr_env_set_params(env, params, &error) == CLREC_OK &&
        (source->is_tuned_shape || (clr_env_check(env, &broken, &error) == CLREC_OK && !broken));
    return valid && clr_launch_create(env, &launch, &error) == CLREC_OK ? launch : NULL;
}

static cl_program reference_program(const clr_audit_source *source, const clr_launch *launch)
{
    if (clr_digest_equal(&launch->build_key, &source->launch->build_key))
        return source->program;
    clr_built *built = clr_programs_find(source->worker, launch->build_key.hex);
    return (built ? built : clr_programs_build(source->worker, NULL, launch, false))->build.program;
}

/* A reference that writes less than at the tuned shape was not meant for this one. */
static bool has_new_gaps(const clr_dataset *dataset, const clr_audit_source *source)
{
    for (size_t i = 0; !source->is_tuned_shape && i < dataset->env->op->arg_count; i++)
        if (clr_data_has_gaps(&dataset->data[i]) &&
            !clr_data_has_gaps(&source->tuned->dataset.data[i]))
            return true;
    return false;
}

static clrec_status run_reference(clr_dataset *dataset, const clr_audit_source *source,
                                  clrec_error *error)
{
    clr_worker *worker = source->worker;
    clr_worker_phase(worker, CLR_PHASE_REFERENCE,
                     source->is_tuned_shape ? clr_worker_setup_timeout_ns(worker)
                                            : worker->timeout_ns);
    clr_launch *launch = reference_launch(source);
    cl_program program = launch ? reference_program(source, launch) : NULL;
    clr_variant variant = {0};
    clrec_status status = program
                              ? clr_audit_variant_create(&variant, source, launch, program, error)
                              : CLREC_NOT_FOUND;
    if (status == CLREC_OK)
        status = clr_dataset_adopt(dataset, &worker->device_context, &variant, false, error);
    dataset->unchecked = status != CLREC_OK || has_new_gaps(dataset, source);
    bool may_have_spoilt = status == CLREC_OPENCL && variant.cause == CLR_CAUSE_NONE;
    clr_variant_clear(&variant);
    clr_launch_destroy(launch);
    return may_have_spoilt ? CLREC_OPENCL : CLREC_OK;
}

static void widen(double *rtol, double *atol, const clr_type *type, double min_atol, clr_draw draw)
{
    *atol = fmax(*atol, min_atol);
    if (type->kind == CLR_FLOATING && (draw == CLR_DRAW_LOW || draw == CLR_DRAW_HIGH))
        *rtol = fmax(*rtol, type->scalar_bytes == 2 ? ONE_SIDED_HALF_RTOL : ONE_SIDED_RTOL);
}

/* A default `atol` follows the outputs' size. Here they may be small only because terms cancel. */
void clr_audit_data_set_tolerances(clr_dataset *dataset, const clr_audit_source *source)
{
    for (size_t i = 0; i < dataset->count; i++) {
        clr_data *data = &dataset->data[i];
        const clr_data *tuned = &source->tuned->dataset.data[i];
        const clr_type *type = &data->arg->type;
        bool is_default = !data->arg->has_own_atol;
        if (!clr_data_is_output(data))
            continue;
        widen(&data->rtol, &data->atol, type, is_default ? tuned->atol : 0, dataset->draw);
        for (size_t f = 0; f < type->field_count; f++)
            widen(&data->field_tolerances[f].rtol, &data->field_tolerances[f].atol,
                  &type->fields[f].type, is_default ? tuned->field_tolerances[f].atol : 0,
                  dataset->draw);
    }
}

clrec_status clr_audit_data_make(clr_audit_data *data, const clr_audit_source *source,
                                 clr_draw draw, clrec_error *error)
{
    clr_dataset *dataset = &data->dataset;
    clr_worker_phase(source->worker, CLR_PHASE_SETUP, 0);
    CLR_TRY(clr_dataset_init(dataset, source->env, error));
    dataset->draw = draw;
    if (!(data->block = calloc(1, dataset->block_bytes + 1)))
        return clr_fail_memory(error);
    clr_dataset_place(dataset, data->block);
    CLR_TRY(fill(dataset, source->tuned, error));
    dataset->unchecked = source->tuned->dataset.unchecked;
    if (!dataset->unchecked && source->env->op->reference_kind != CLR_REFERENCE_EXPECT)
        CLR_TRY(run_reference(dataset, source, error));
    clr_audit_data_set_tolerances(dataset, source);
    return CLREC_OK;
}

void clr_audit_data_clear(clr_audit_data *data)
{
    clr_dataset_clear(&data->dataset);
    free(data->block);
    data->block = NULL;
}
