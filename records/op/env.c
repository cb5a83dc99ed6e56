#include "records/op/env.h"

#include "records/op/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fails if `given` has a key that `known` lacks. `what` is like "shape variable". */
static clrec_status check_names(const json_t *given, json_t *known, const char *what,
                                const clr_op *op, clrec_error *error)
{
    const char *name, *other;
    json_t *value;
    json_object_foreach ((json_t *)given, name, value) {
        if (json_object_get(known, name))
            continue;
        const char *names[CLR_MAX_PARAMS];
        size_t count = 0;
        json_object_foreach (known, other, value)
            if (count < CLR_COUNT(names))
                names[count++] = other;
        clr_text hint = {0};
        clr_suggest(&hint, name, names, count, "it has");
        clrec_status status = clr_fail(error, CLREC_BAD_INPUT, "%s has no %s \"%.80s\"%s", op->name,
                                       what, name, clr_text_string(&hint));
        clr_text_free(&hint);
        return status;
    }
    return CLREC_OK;
}

static clrec_status set_shape(clr_env *env, const json_t *shape, clrec_error *error)
{
    const clr_op *op = env->op;
    CLR_TRY(check_names(shape, op->default_shape, "shape variable", op, error));
    for (size_t s = 0; s < op->shape_count; s++) {
        const char *name = op->shape_names[s];
        const json_t *usual = json_object_get(op->default_shape, name);
        const json_t *given = json_object_get(shape, name);
        if (given && json_is_number(usual) && !json_is_number(given) && !json_is_boolean(given))
            return clr_fail(error, CLREC_BAD_INPUT, "the shape variable %s must be a number", name);
        /* n=1e6 is the same shape as n=1000000. */
        double real = json_real_value(given);
        bool whole = json_is_integer(usual) && json_is_real(given) && real == floor(real) &&
                     fabs(real) < 0x1p63;
        json_t *value =
            whole ? json_integer((json_int_t)real) : json_deep_copy(given ? given : usual);
        if (json_object_set_new(env->shape, name, value) != 0)
            return clr_fail_memory(error);
        CLR_TRY(clr_value_from_json(value, &env->arena, &env->slots[s], error));
    }
    return CLREC_OK;
}

static clrec_status unknown_hw(const char *name, const char *key, const json_t *object,
                               clrec_error *error)
{
    const char *names[CLR_MAX_PARAMS], *other;
    size_t count = 0;
    json_t *value;
    json_object_foreach ((json_t *)object, other, value)
        if (count < CLR_COUNT(names))
            names[count++] = other;
    clr_text hint = {0};
    clr_suggest(&hint, key, names, count, "there are");
    clrec_status status =
        clr_fail(error, CLREC_BAD_INPUT, "the spec reads hw.%s, which hw.json does not have%s",
                 name, clr_text_string(&hint));
    clr_text_free(&hint);
    return status;
}

/* Follows a dotted name through `hw`, and copies the value to the same place in env->hw. */
static clrec_status read_hw(clr_env *env, const char *name, const json_t *hw, clr_value *slot,
                            clrec_error *error)
{
    if (!hw)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "the spec reads hw.%s, so it needs a device or its hw.json", name);
    json_t *copy = env->hw;
    for (const char *at = name;;) {
        size_t length = strcspn(at, ".");
        const char *key = clr_arena_copy(&env->scratch, at, length);
        if (!key)
            return clr_fail_memory(error);
        const json_t *member = json_object_get(hw, key);
        if (!member)
            return unknown_hw(name, key, hw, error);
        if (!at[length] && json_is_object(member))
            return clr_fail(error, CLREC_BAD_INPUT, "hw.%s is a group; name one of its keys", name);
        if (!json_object_get(copy, key) &&
            json_object_set_new(copy, key, at[length] ? json_object() : json_deep_copy(member)))
            return clr_fail_memory(error);
        if (!at[length])
            return clr_value_from_json(member, &env->arena, slot, error);
        copy = json_object_get(copy, key);
        hw = member;
        at += length + 1;
    }
}

static clrec_status fill_slots(clr_env *env, const json_t *shape, const json_t *hw,
                               clrec_error *error)
{
    const clr_op *op = env->op;
    env->slots = clr_arena_alloc(&env->arena, op->slot_count, sizeof *env->slots);
    env->shape = json_object();
    env->hw = json_object();
    if (!env->slots || !env->shape || !env->hw)
        return clr_fail_memory(error);
    env->params = env->slots + op->shape_count;
    env->index = env->slots + op->slot_count - 1;
    *env->index = clr_value_int(0);
    CLR_TRY(set_shape(env, shape, error));
    for (size_t h = 0; h < op->hw_count; h++) {
        clrec_status status =
            read_hw(env, op->hw_names[h], hw, &env->params[op->param_count + h], error);
        if (status != CLREC_OK) {
            clr_error_prefix(error, "%s", op->hw_locations[h]);
            return status;
        }
    }
    return CLREC_OK;
}

clrec_status clr_env_create(const clr_op *op, const json_t *shape, const json_t *hw, clr_env **env,
                            clrec_error *error)
{
    *env = calloc(1, sizeof **env);
    if (!*env)
        return clr_fail_memory(error);
    (*env)->op = op;
    clrec_status status = fill_slots(*env, shape, hw, error);
    if (status != CLREC_OK) {
        clr_env_destroy(*env);
        *env = NULL;
    }
    return status;
}

void clr_env_destroy(clr_env *env)
{
    if (!env)
        return;
    json_decref(env->shape);
    json_decref(env->hw);
    clr_arena_free(&env->arena);
    clr_arena_free(&env->param_arena);
    clr_arena_free(&env->scratch);
    free(env);
}

clrec_status clr_env_set_params(clr_env *env, const json_t *params, clrec_error *error)
{
    const clr_op *op = env->op;
    CLR_TRY(check_names(params, json_object_get(op->document, "params"), "parameter", op, error));
    memset(env->params, 0, op->param_count * sizeof *env->params);
    clr_arena_reset(&env->param_arena);
    for (size_t p = 0; p < op->param_count; p++) {
        const json_t *value = json_object_get(params, op->params[p].name);
        if (!value)
            return clr_fail(error, CLREC_BAD_INPUT, "the parameter %s has no value",
                            op->params[p].name);
        CLR_TRY(clr_value_from_json(value, &env->param_arena, &env->params[p], error));
    }
    return CLREC_OK;
}

json_t *clr_env_params_json(const clr_env *env)
{
    json_t *object = json_object();
    for (size_t p = 0; object && p < env->op->param_count; p++) {
        json_t *value = clr_value_to_json(&env->params[p]);
        if (json_object_set_new(object, env->op->params[p].name, value) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

clrec_status clr_env_check(clr_env *env, const clr_expr **broken, clrec_error *error)
{
    const clr_op *op = env->op;
    clrec_status first = CLREC_OK;
    *broken = NULL;
    for (size_t c = 0; c < op->constraint_count; c++) {
        clr_value holds;
        clrec_error *report = first == CLREC_OK ? error : NULL;
        clr_arena_reset(&env->scratch);
        clrec_status status =
            clr_expr_eval(op->constraints[c], env->slots, &env->scratch, &holds, report);
        if (status == CLREC_OK && !clr_value_truth(&holds)) {
            *broken = op->constraints[c];
            return CLREC_OK;
        }
        if (status != CLREC_OK && first == CLREC_OK) {
            first = status;
            clr_error_prefix(error, "constraints[%zu]", c);
        }
    }
    return first;
}

clrec_status clr_env_number(clr_env *env, const clr_expr *expr, double *number, clrec_error *error)
{
    clr_value value;
    clr_arena_reset(&env->scratch);
    CLR_TRY(clr_expr_eval(expr, env->slots, &env->scratch, &value, error));
    if (!clr_value_number(&value, number))
        return clr_fail(error, CLREC_BAD_INPUT, "\"%s\" must give a number", clr_expr_text(expr));
    return CLREC_OK;
}
