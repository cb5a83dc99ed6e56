#include "tuner/space/axes.h"

#include "records/base/map.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VALUE_BYTES = 96 << 20 };

/* Also clears *finite if the value holds an infinity or a NaN, which JSON cannot store. */
static uint64_t hash_value(const clr_value *value, bool *finite)
{
    uint64_t hash = value->kind;
    if (value->kind == CLR_VALUE_REAL) {
        *finite &= isfinite(value->real) != 0;
        memcpy(&hash, &value->real, sizeof hash);
    } else if (clr_value_is_integer(value)) {
        hash += (uint64_t)value->integer << 2;
    }
    for (size_t i = 0; value->kind == CLR_VALUE_STRING && i < value->count; i++)
        hash = clr_mix(hash + (unsigned char)value->string[i]);
    for (size_t i = 0; value->kind == CLR_VALUE_LIST && i < value->count; i++)
        hash = clr_mix(hash + hash_value(&value->items[i], finite));
    return clr_mix(hash);
}

/* The longest lists come from range(). They have no repeats, and so need no memory for a map. */
static bool is_ascending(const clr_value *list)
{
    const clr_value *items = list->items;
    for (size_t i = 0; i < list->count; i++)
        if (items[i].kind != CLR_VALUE_INT || (i && items[i].integer <= items[i - 1].integer))
            return false;
    return true;
}

/* Copies each value's first occurrence. 1 and 1.0 both stay, since they are different macros. */
static uint32_t copy_distinct(const clr_value *list, clr_value *values, bool *finite)
{
    if (is_ascending(list)) {
        for (size_t i = 0; i < list->count; i++)
            values[i] = list->items[i];
        return (uint32_t)list->count;
    }
    clr_map seen = {0}; /* from a value's hash to its index plus one */
    uint32_t count = 0;
    for (size_t i = 0; i < list->count && *finite; i++) {
        const clr_value *value = &list->items[i];
        uint64_t key = hash_value(value, finite), found;
        while ((found = clr_map_get(&seen, key)) && !(values[found - 1].kind == value->kind &&
                                                      clr_value_equal(&values[found - 1], value)))
            key++; /* another value has the same hash */
        if (!found) {
            values[count++] = *value;
            clr_must(clr_map_put(&seen, key, count));
        }
    }
    clr_map_clear(&seen);
    return count;
}

static clrec_status evaluate_axis(const clr_env *env, const clr_param *param, clr_arena *arena,
                                  clr_axis *axis, clrec_error *error)
{
    clr_value given;
    CLR_TRY(clr_expr_eval(param->values, env->slots, arena, &given, error));
    clr_value list = {.kind = CLR_VALUE_LIST, .count = 1, .items = &given};
    if (given.kind == CLR_VALUE_LIST)
        list = given;
    if (arena->used_bytes > MAX_VALUE_BYTES)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the parameters' values take more than %d MiB; use shorter lists",
                        MAX_VALUE_BYTES >> 20);
    bool finite = true;
    clr_value *distinct = clr_alloc(list.count, sizeof *distinct);
    *axis = (clr_axis){param->name, list.items, copy_distinct(&list, distinct, &finite)};
    if (axis->count < list.count || given.kind != CLR_VALUE_LIST) {
        void *copy = clr_must(clr_arena_alloc(arena, axis->count, sizeof *distinct));
        axis->values = memcpy(copy, distinct, axis->count * sizeof *distinct);
    }
    free(distinct);
    return finite ? CLREC_OK : clr_fail(error, CLREC_BAD_INPUT, "a value is not a finite number");
}

clrec_status clr_axes_evaluate(const clr_env *env, clr_arena *arena, clr_axis *axes,
                               clrec_error *error)
{
    for (size_t p = 0; p < env->op->param_count; p++) {
        clrec_status status = evaluate_axis(env, &env->op->params[p], arena, &axes[p], error);
        if (status != CLREC_OK) {
            clr_error_prefix(error, "params.%s", env->op->params[p].name);
            return status;
        }
    }
    return CLREC_OK;
}
