#include "tuner/measure/dataset.h"

#include "records/base/random.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT_BYTES = 128 };

static size_t aligned(size_t bytes)
{
    return (bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
}

clrec_status clr_dataset_init(clr_dataset *dataset, clr_env *env, clrec_error *error)
{
    const clr_op *op = env->op;
    *dataset = (clr_dataset){.env = env, .data = clr_alloc(op->arg_count, sizeof(clr_data))};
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
        if (clr_data_is_output(data)) {
            CLR_TRY(clr_env_number(env, arg->rtol, &data->rtol, error));
            CLR_TRY(clr_env_number(env, arg->atol, &data->atol, error));
        }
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

static clrec_status fill_random(const clr_dataset *dataset, const clr_data *data,
                                const clr_fill *fill, unsigned char *out, clrec_error *error)
{
    clr_env *env = dataset->env;
    const clr_type *type = &data->arg->type;
    double low, high;
    default_range(type, &low, &high);
    if (fill->low) {
        CLR_TRY(clr_env_number(env, fill->low, &low, error));
        CLR_TRY(clr_env_number(env, fill->high, &high, error));
    }
    if (!(low <= high) || !isfinite(high - low))
        return clr_fail(error, CLREC_BAD_INPUT, "[%g, %g) is no range", low, high);
    clr_random random = {fill->seed ^ clr_mix(dataset->draw)};
    bool is_real = type->kind == CLR_FLOATING;
    float below_high = low < high ? nextafterf((float)high, -INFINITY) : (float)high;
    for (size_t at = 0; at < data->bytes; at += type->scalar_bytes) {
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

static clrec_status fill_expression(clr_env *env, const clr_data *data, const clr_expr *expr,
                                    unsigned char *out, clrec_error *error)
{
    const clr_type *type = &data->arg->type;
    const size_t *slots;
    bool varies = false;
    for (size_t i = clr_expr_slots(expr, &slots); i--;)
        varies = varies || &env->slots[slots[i]] == env->index;
    for (size_t i = 0; i < data->bytes / type->scalar_bytes; i++) {
        unsigned char *scalar = out + i * type->scalar_bytes;
        if (i && !varies) {
            memcpy(scalar, out, type->scalar_bytes);
            continue;
        }
        clr_value value;
        *env->index = clr_value_int((int64_t)i);
        clr_arena_reset(&env->scratch);
        CLR_TRY(clr_expr_eval(expr, env->slots, &env->scratch, &value, error));
        if (!clr_scalar_store(type, &value, scalar)) {
            clr_text text = {0};
            clr_value_repr(&text, &value);
            clr_error_set(error, CLREC_BAD_INPUT, "'%s' gives %s at i = %zu, which is no %s",
                          clr_expr_text(expr), clr_text_string(&text), i, type->scalar);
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
        if (clr_digest_equal(&op->blobs[i], &fill->blob) && blobs[i].size == data->bytes) {
            memcpy(out, blobs[i].data, data->bytes);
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
            clr_data_distinguish_poison(data, NULL);
        }
    }
    return CLREC_OK;
}

void clr_data_distinguish_poison(clr_data *data, const unsigned char *untouched)
{
    size_t size = data->arg->type.scalar_bytes;
    if (data->arg->access != CLR_OUT || data->arg->type.kind == CLR_FLOATING)
        return;
    for (size_t at = 0; at < data->bytes; at += size) {
        bool written = !untouched || memcmp(untouched + at, data->expected + at, size) == 0;
        double want = clr_scalar_load(&data->arg->type, data->expected + at);
        double poison = clr_scalar_load(&data->arg->type, data->initial + at);
        if (written && fabs(poison - want) <= data->atol + data->rtol * fabs(want))
            data->initial[at + size - 1] ^= 0x80;
    }
}
