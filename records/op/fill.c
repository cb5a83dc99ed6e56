#include "records/op/fill.h"

#include "records/base/random.h"

#include <math.h>
#include <string.h>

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
static clrec_status fill_random_field(const clr_fill_task *task, size_t field, unsigned char *out,
                                      clrec_error *error)
{
    clr_env *env = task->env;
    const clr_fill *fill = task->fill;
    const clr_type *element = &task->arg->type;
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
    clr_random random = {fill->seed ^ clr_mix(task->draw + (field << 8))};
    bool is_real = type->kind == CLR_FLOATING;
    float below_high = low < high ? nextafterf((float)high, -INFINITY) : (float)high;
    for (size_t at = first.at; at < task->bytes; at += stride) {
        double number = low + (high - low) * draw_unit(task->draw, &random);
        if (task->draw == CLR_DRAW_EXTREME)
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

static clrec_status fill_random(const clr_fill_task *task, unsigned char *out, clrec_error *error)
{
    size_t field = 0;
    do
        CLR_TRY(fill_random_field(task, field, out, error));
    while (++field < task->arg->type.field_count);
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

static clrec_status fill_expression(const clr_fill_task *task, unsigned char *out,
                                    clrec_error *error)
{
    clr_env *env = task->env;
    const clr_expr *expr = task->fill->value;
    const clr_type *type = &task->arg->type;
    size_t stride = type->fields ? clr_type_bytes(type) : type->scalar_bytes;
    const size_t *slots;
    bool varies = false;
    for (size_t i = clr_expr_slots(expr, &slots); i--;)
        varies = varies || &env->slots[slots[i]] == env->index;
    for (size_t i = 0; i < task->bytes / stride; i++) {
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

static clrec_status fill_blob(const clr_fill_task *task, unsigned char *out, clrec_error *error)
{
    const clr_fill *fill = task->fill;
    size_t bytes = task->bytes;
    size_t period = fill->repeats && fill->blob_bytes < bytes ? (size_t)fill->blob_bytes : bytes;
    size_t given = task->blob ? task->blob->size : 0;
    if (!task->blob || !period || (fill->repeats ? given < period : given != period))
        return clr_fail(error, CLREC_BAD_INPUT, "its data file does not have %zu bytes", bytes);
    for (size_t at = 0; at < bytes; at += period)
        memcpy(out + at, task->blob->data, period < bytes - at ? period : bytes - at);
    return CLREC_OK;
}

clrec_status clr_fill_write(const clr_fill_task *task, unsigned char *out, clrec_error *error)
{
    clrec_status status;
    if (task->arg->type.fields)
        memset(out, 0, task->bytes); /* the padding */
    if (task->fill->kind == CLR_FILL_RANDOM)
        status = fill_random(task, out, error);
    else if (task->fill->kind == CLR_FILL_EXPR)
        status = fill_expression(task, out, error);
    else
        status = fill_blob(task, out, error);
    if (status != CLREC_OK)
        clr_error_prefix(error, "args[%zu].%s", (size_t)(task->arg - task->env->op->args),
                         task->fill == &task->arg->fill ? "fill" : "expect");
    return status;
}
