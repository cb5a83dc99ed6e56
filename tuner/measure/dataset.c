#include "tuner/measure/dataset.h"

#include "support/base/alloc.h"
#include "support/process/parallel.h"
#include "tuner/measure/bulk.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT_BYTES = 128 };

/* Fewer values than this can all be small by chance, while their rounding errors are not. */
enum { MIN_VALUES_FOR_SCALE = 16 };

static size_t aligned(size_t bytes)
{
    return (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
}

static clrec_status evaluate_tolerances(clr_env *env, clr_data *data, clrec_error *error)
{
    const clr_arg *arg = data->arg;
    if (arg->type.fields && !data->field_tolerances)
        data->field_tolerances = clr_alloc(arg->type.field_count, sizeof *data->field_tolerances);
    for (size_t i = 0; i < arg->type.field_count; i++) {
        clr_tolerance *tolerance = &data->field_tolerances[i];
        CLR_TRY(clr_env_number(env, arg->field_bounds[i].rtol, &tolerance->rtol, error));
        CLR_TRY(clr_env_number(env, arg->field_bounds[i].atol, &tolerance->atol, error));
    }
    CLR_TRY(clr_env_number(env, arg->rtol, &data->rtol, error));
    return clr_env_number(env, arg->atol, &data->atol, error);
}

/*
 * The `atol` for the scalars first, first + step and so on. It is at most ten times what the
 * default `rtol` allows the largest of them. Data of the usual scale ends the loop at once.
 */
static double fitted_atol(const clr_dataset *dataset, const clr_data *data, size_t first,
                          size_t step, double atol)
{
    const clr_type *type = clr_type_place(&data->arg->type, first).type;
    if (type->kind != CLR_FLOATING)
        return atol;
    /* A device may flush what lies below these to zero. */
    const double shares[] = {0.1, 1e-3, 1e-9}, floors[] = {0x1p-23, FLT_MIN, DBL_MIN};
    double share = shares[type->scalar_bytes / 4], largest = 0;
    size_t count = 0;
    for (size_t i = first; i < clr_data_scalar_count(data) && share * largest < atol; i += step) {
        clr_scalar_place place = clr_type_place(&data->arg->type, i);
        double size = fabs(clr_scalar_load(type, data->expected + place.at));
        largest = !place.is_padding && isfinite(size) ? fmax(largest, size) : largest;
        count++;
    }
    bool zeros_pass = largest <= atol && dataset->draw == CLR_DRAW_USUAL;
    if (largest == 0 || (count < MIN_VALUES_FOR_SCALE && !zeros_pass))
        return atol;
    return fmin(atol, fmax(share * largest, floors[type->scalar_bytes / 4]));
}

static clrec_status fit_tolerance(const clr_dataset *dataset, clr_data *data, clrec_error *error)
{
    size_t field_count = data->arg->type.field_count;
    if (data->arg->has_own_atol)
        return CLREC_OK;
    CLR_TRY(evaluate_tolerances(dataset->env, data, error));
    for (size_t i = 0; i < field_count; i++)
        data->field_tolerances[i].atol =
            fitted_atol(dataset, data, i, field_count, data->field_tolerances[i].atol);
    if (!field_count)
        data->atol = fitted_atol(dataset, data, 0, 1, data->atol);
    return CLREC_OK;
}

clrec_status clr_dataset_fit_tolerances(clr_dataset *dataset, clrec_error *error)
{
    for (clr_data *data = dataset->data; data < dataset->data + dataset->count; data++)
        if (clr_data_is_output(data) && (data->arg->has_expect || !dataset->unchecked))
            CLR_TRY(fit_tolerance(dataset, data, error));
    return CLREC_OK;
}

clrec_status clr_dataset_init(clr_dataset *dataset, clr_env *env, clrec_error *error)
{
    const clr_op *op = env->op;
    *dataset = (clr_dataset){
        .env = env, .data = clr_alloc(op->arg_count, sizeof(clr_data)), .count = op->arg_count};
    CLR_TRY(clr_launch_create_data(env, &dataset->sizes, error));
    for (size_t i = 0; i < op->arg_count; i++) {
        const clr_arg *arg = &op->args[i];
        clr_data *data = &dataset->data[i];
        data->arg = arg;
        if (!clr_arg_kind_is_memory(arg->kind) || arg->access == CLR_TEMP)
            continue;
        data->bytes = dataset->sizes->args[i].bytes;
        if (data->bytes > SIZE_MAX / 4 - dataset->block_bytes / 2)
            return clr_fail(error, CLREC_BAD_INPUT, "'%s' does not fit in memory", arg->name);
        dataset->block_bytes += aligned(data->bytes) * (clr_data_is_output(data) ? 2 : 1);
        if (clr_data_is_output(data))
            CLR_TRY(evaluate_tolerances(env, data, error));
    }
    return CLREC_OK;
}

void clr_dataset_place(clr_dataset *dataset, unsigned char *block)
{
    for (size_t i = 0; i < dataset->env->op->arg_count; i++) {
        clr_data *data = &dataset->data[i];
        data->initial = block;
        block += clr_data_is_output(data) ? aligned(data->bytes) : 0;
        data->expected = block;
        block += aligned(data->bytes);
    }
}

void clr_dataset_clear(clr_dataset *dataset)
{
    clr_launch_destroy(dataset->sizes);
    for (size_t i = 0; i < dataset->count; i++)
        free(dataset->data[i].field_tolerances);
    free(dataset->data);
    *dataset = (clr_dataset){0};
}

static clrec_status fill_one(const clr_dataset *dataset, const clr_data *data, const clr_fill *fill,
                             const clr_text *blobs, unsigned char *out, clrec_error *error)
{
    const clr_op *op = dataset->env->op;
    clr_fill_task task = {dataset->env, data->arg,       fill, NULL, dataset->draw,
                          data->bytes,  clr_parallel_for};
    for (size_t i = 0; fill->kind == CLR_FILL_BLOB && i < op->blob_count; i++)
        if (clr_digest_equal(&op->blobs[i], &fill->blob))
            task.blob = &blobs[i];
    return clr_fill_write(&task, out, error);
}

clrec_status clr_dataset_fill(clr_dataset *dataset, const clr_text *blobs, clrec_error *error)
{
    clr_env *env = dataset->env;
    for (size_t i = 0; i < env->op->arg_count; i++) {
        clr_data *data = &dataset->data[i];
        const clr_arg *arg = data->arg;
        if (!data->bytes)
            continue;
        if (arg->access == CLR_OUT)
            clr_bulk_poison(data->initial, data->bytes);
        else
            CLR_TRY(fill_one(dataset, data, &arg->fill, blobs, data->initial, error));
        if (arg->has_expect && clr_data_is_output(data)) {
            CLR_TRY(fill_one(dataset, data, &arg->expect, blobs, data->expected, error));
            CLR_TRY(fit_tolerance(dataset, data, error));
            clr_data_distinguish_poison(data, NULL);
        }
    }
    return CLREC_OK;
}

typedef struct poison_change {
    const clr_data *data;
    const unsigned char *untouched;
} poison_change;

static bool distinguish_part(const void *context, size_t first, size_t end)
{
    const clr_data *data = ((const poison_change *)context)->data;
    const unsigned char *untouched = ((const poison_change *)context)->untouched;
    bool is_exact = !data->field_tolerances && data->rtol == 0 && data->atol < 1;
    for (size_t i = first; i < end; i++) {
        clr_scalar_place place = clr_type_place(&data->arg->type, i);
        size_t at = place.at, size = place.type->scalar_bytes;
        if (is_exact && data->initial[at] != data->expected[at])
            continue;
        /* Two runs of an unordered output differ anyway, and a short integer is any by chance. */
        bool written = !untouched || memcmp(untouched + at, data->expected + at, size) == 0 ||
                       (data->arg->unordered && size < 4);
        if (written && place.type->kind != CLR_FLOATING &&
            clr_data_values_agree(data, &place, data->initial + at, data->expected + at))
            data->initial[at + size - 1] ^= 0x80;
    }
    return true;
}

void clr_data_distinguish_poison(clr_data *data, const unsigned char *untouched)
{
    if (data->arg->access == CLR_OUT && data->arg->type.kind != CLR_FLOATING)
        clr_parallel_for(clr_data_scalar_count(data), distinguish_part,
                         &(poison_change){data, untouched});
}

bool clr_data_values_agree(const clr_data *data, const clr_scalar_place *place,
                           const unsigned char *got, const unsigned char *wanted)
{
    return clr_scalars_agree(place->type, clr_data_tolerance(data, place), got, wanted);
}

void clr_data_name_scalar(const clr_data *data, size_t index, clr_text *out)
{
    const clr_type *type = &data->arg->type;
    clr_text_printf(out, "%s[%zu]", data->arg->name, index / clr_type_scalar_count(type));
    clr_type_print_part(out, type, index);
}
