#include "records/op/fill.h"

#include "records/base/random.h"
#include "records/op/random_fill.h"

#include <math.h>
#include <string.h>

/* Copies the first `done` bytes over the rest, in pieces that stay in the cache. */
static void repeat(unsigned char *bytes, size_t done, size_t size)
{
    enum { PIECE_BYTES = 1 << 16 };
    for (size_t piece = done; done < size;) {
        memcpy(bytes + done, bytes, piece < size - done ? piece : size - done);
        done += piece;
        piece = piece < PIECE_BYTES ? done : piece;
    }
}

void clr_pattern_fill(unsigned char *bytes, size_t size, uint32_t pattern, size_t phase)
{
    for (size_t i = 0; i < size && i < sizeof pattern; i++)
        bytes[i] = ((const unsigned char *)&pattern)[(phase + i) % sizeof pattern];
    repeat(bytes, sizeof pattern, size);
}

/* Reals in [-1, 1); any byte; wider integers small enough that their sums stay in range. */
static void default_range(const clr_type *type, double *low, double *high)
{
    bool is_real = type->kind == CLR_FLOATING;
    double count = type->scalar_bytes == 1 ? 256 : 200;
    *low = is_real ? -1 : type->kind == CLR_SIGNED ? -count / 2 : 0;
    *high = is_real ? 1 : type->scalar_bytes == 1 ? *low + count : count / 2;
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
    const clr_random_fill plan = {.type = type,
                                  .low = low,
                                  .high = high,
                                  .seed = fill->seed ^ clr_mix(task->draw + (field << 8)),
                                  .draw = task->draw,
                                  .out = out + first.at,
                                  .stride = stride};
    size_t count = task->bytes / stride;
    bool fits = task->for_parts ? task->for_parts(count, clr_random_fill_part, &plan)
                                : clr_random_fill_part(&plan, 0, count);
    return fits ? CLREC_OK
                : clr_fail(error, CLREC_BAD_INPUT, "the range [%g, %g) does not fit %s", low, high,
                           type->scalar);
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
            repeat(out, stride, task->bytes);
            break;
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
