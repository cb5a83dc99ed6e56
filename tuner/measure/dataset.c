#include "tuner/measure/dataset.h"

#include "records/base/random.h"
#include "support/base/alloc.h"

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

void clr_pattern_fill(unsigned char *bytes, size_t size, uint32_t pattern, size_t phase)
{
    size_t done = 0;
    for (; done < size && done < sizeof pattern; done++)
        bytes[done] = ((const unsigned char *)&pattern)[(phase + done) % sizeof pattern];
    for (; done < size; done *= 2)
        memcpy(bytes + done, bytes, done < size - done ? done : size - done);
}

/* Reals in [-1, 1); any byte; wider integers small enough that their sums stay in range. */
static void default_range(const clr_type *type, double *low, double *high)
{
    bool is_real = type->kind == CLR_FLOATING;
    double count = type->scalar_bytes == 1 ? 256 : 200;
    *low = is_real ? -1 : type->kind == CLR_SIGNED ? -count / 2 : 0;
    *high = is_real ? 1 : type->scalar_bytes == 1 ? *low + count : count / 2;
}

static double draw_unit(clr_draw draw, clr_random *random)
{
    double unit = clr_random_unit(random);
    return draw == CLR_DRAW_LOW ? unit / 4 : draw == CLR_DRAW_HIGH ? 0.75 + 0.2499 * unit : unit;
}

/* Replaces one number in eight by one that an even draw would hardly ever give. */
static double make_extreme(double number, double low, double high, uint64_t bits)
{
    double origin = low <= 0 && high > 0 ? 0 : low;
    switch (bits % 32) {
    case 0:
        return low;
    case 1:
        return nextafter(high, low);
    case 2:
        return origin;
    case 3:
        return origin + ldexp(number - origin, -1 - (int)(bits / 32 % 12));
    default:
        return number;
    }
}

/* Fills one field of a struct, or with field 0 all of any other type. */
static clrec_status fill_random_field(const clr_dataset *dataset, const clr_data *data,
                                      const clr_fill *fill, size_t field, unsigned char *out,
                                      clrec_error *error)
{
    clr_env *env = dataset->env;
    const clr_type *element = &data->arg->type;
    clr_scalar_place first = clr_type_place(element, field);
    const clr_type *type = first.type;
    size_t stride = element->fields ? clr_type_bytes(element) : type->scalar_bytes;
    double low, high;
    default_range(type, &low, &high);
    if (fill->low) {
        CLR_TRY(clr_env_number(env, fill->low, &low, error));
        CLR_TRY(clr_env_number(env, fill->high, &high, error));
    }
    if (!(low <= high) || !isfinite(high - low))
        return clr_fail(error, CLREC_BAD_INPUT, "[%g, %g) is no range", low, high);
    clr_random random = {fill->seed ^ clr_mix(dataset->draw + (field << 8))};
    bool is_real = type->kind == CLR_FLOATING;
    float below_high = low < high ? nextafterf((float)high, -INFINITY) : (float)high;
    for (size_t at = first.at; at < data->bytes; at += stride) {
        double number = low + (high - low) * draw_unit(dataset->draw, &random);
        if (dataset->draw == CLR_DRAW_EXTREME)
            number = make_extreme(number, low, high, clr_random_next(&random));
        if (is_real && type->scalar_bytes == sizeof(float)) {
            float single = (float)number < below_high ? (float)number : below_high;
            memcpy(out + at, &single, sizeof single);
            continue;
        }
        clr_value value = {.kind = CLR_VALUE_REAL, .real = is_real ? number : floor(number)};
        if (!is_real && fabs(value.real) < 0x1p63)
            value = clr_value_int((int64_t)value.real);
        if (!clr_scalar_store(type, &value, out + at))
            return clr_fail(error, CLREC_BAD_INPUT, "the range [%g, %g) does not fit %s", low, high,
                            type->scalar);
    }
    return CLREC_OK;
}

static clrec_status fill_random(const clr_dataset *dataset, const clr_data *data,
                                const clr_fill *fill, unsigned char *out, clrec_error *error)
{
    size_t field = 0;
    do
        CLR_TRY(fill_random_field(dataset, data, fill, field, out, error));
    while (++field < data->arg->type.field_count);
    return CLREC_OK;
}

/* Stores one scalar, or a struct from one number or a list. Gives the type that refuses it, or
 * NULL. */
static const char *store_value(const clr_type *type, const clr_value *value, unsigned char *out)
{
    if (!type->fields)
        return clr_scalar_store(type, value, out) ? NULL : type->scalar;
    bool is_list = value->kind == CLR_VALUE_LIST;
    if (is_list && value->count != type->field_count)
        return "list of one number for each field";
    for (size_t i = 0; i < type->field_count; i++) {
        const clr_field *field = &type->fields[i];
        if (!clr_scalar_store(&field->type, is_list ? &value->items[i] : value,
                              out + field->offset))
            return field->type.scalar;
    }
    return NULL;
}

static clrec_status fill_expression(clr_env *env, const clr_data *data, const clr_expr *expr,
                                    unsigned char *out, clrec_error *error)
{
    const clr_type *type = &data->arg->type;
    size_t stride = type->fields ? clr_type_bytes(type) : type->scalar_bytes;
    const size_t *slots;
    bool varies = false;
    for (size_t i = clr_expr_slots(expr, &slots); i--;)
        varies = varies || &env->slots[slots[i]] == env->index;
    for (size_t i = 0; i < data->bytes / stride; i++) {
        if (i && !varies) {
            memcpy(out + i * stride, out, stride);
            continue;
        }
        clr_value value;
        *env->index = clr_value_int((int64_t)i);
        clr_arena_reset(&env->scratch);
        CLR_TRY(clr_expr_eval(expr, env->slots, &env->scratch, &value, error));
        const char *wanted = store_value(type, &value, out + i * stride);
        if (wanted) {
            clr_text text = {0};
            clr_value_repr(&text, &value);
            clr_error_set(error, CLREC_BAD_INPUT, "'%s' gives %s at i = %zu, which is no %s",
                          clr_expr_text(expr), clr_text_string(&text), i, wanted);
            clr_text_free(&text);
            return CLREC_BAD_INPUT;
        }
    }
    return CLREC_OK;
}

static clrec_status fill_blob(const clr_op *op, const clr_data *data, const clr_fill *fill,
                              const clr_text *blobs, unsigned char *out, clrec_error *error)
{
    for (size_t i = 0; i < op->blob_count; i++) {
        size_t period = fill->repeats && fill->blob_bytes < data->bytes ? (size_t)fill->blob_bytes
                                                                        : data->bytes;
        if (clr_digest_equal(&op->blobs[i], &fill->blob) && period &&
            (fill->repeats ? blobs[i].size >= period : blobs[i].size == period)) {
            for (size_t at = 0; at < data->bytes; at += period)
                memcpy(out + at, blobs[i].data,
                       period < data->bytes - at ? period : data->bytes - at);
            return CLREC_OK;
        }
    }
    return clr_fail(error, CLREC_BAD_INPUT, "its data file does not have %zu bytes", data->bytes);
}

static clrec_status fill_one(const clr_dataset *dataset, const clr_data *data, const clr_fill *fill,
                             const clr_text *blobs, unsigned char *out, clrec_error *error)
{
    clr_env *env = dataset->env;
    clrec_status status;
    if (data->arg->type.fields)
        memset(out, 0, data->bytes); /* the padding */
    if (fill->kind == CLR_FILL_RANDOM)
        status = fill_random(dataset, data, fill, out, error);
    else if (fill->kind == CLR_FILL_EXPR)
        status = fill_expression(env, data, fill->value, out, error);
    else
        status = fill_blob(env->op, data, fill, blobs, out, error);
    if (status != CLREC_OK)
        clr_error_prefix(error, "args[%zu].%s", (size_t)(data->arg - env->op->args),
                         fill == &data->arg->fill ? "fill" : "expect");
    return status;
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
            clr_pattern_fill(data->initial, data->bytes, CLR_POISON, 0);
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

void clr_data_distinguish_poison(clr_data *data, const unsigned char *untouched)
{
    if (data->arg->access != CLR_OUT || data->arg->type.kind == CLR_FLOATING)
        return;
    for (size_t i = 0; i < clr_data_scalar_count(data); i++) {
        clr_scalar_place place = clr_type_place(&data->arg->type, i);
        size_t at = place.at, size = place.type->scalar_bytes;
        /* Two runs of an unordered output differ anyway, and a short integer is any by chance. */
        bool written = !untouched || memcmp(untouched + at, data->expected + at, size) == 0 ||
                       (data->arg->unordered && size < 4);
        if (written && place.type->kind != CLR_FLOATING &&
            clr_data_values_agree(data, &place, data->initial + at, data->expected + at))
            data->initial[at + size - 1] ^= 0x80;
    }
}

bool clr_data_values_agree(const clr_data *data, const clr_scalar_place *place,
                           const unsigned char *got, const unsigned char *wanted)
{
    const clr_type *type = place->type;
    if (memcmp(got, wanted, type->scalar_bytes) == 0)
        return true;
    double value = clr_scalar_load(type, got), want = clr_scalar_load(type, wanted);
    if (isnan(want))
        return isnan(value);
    clr_tolerance tolerance = clr_data_tolerance(data, place);
    double allowed = tolerance.atol + tolerance.rtol * fabs(want);
    if (isinf(want) || (type->kind != CLR_FLOATING && allowed < 1))
        return false;
    return fabs(value - want) <= allowed;
}

void clr_data_name_scalar(const clr_data *data, size_t index, clr_text *out)
{
    const clr_type *type = &data->arg->type;
    clr_text_printf(out, "%s[%zu]", data->arg->name, index / clr_type_scalar_count(type));
    clr_type_print_part(out, type, index);
}
