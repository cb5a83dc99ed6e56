/* Chooses parameter values for a reference kernel whose launch or source needs some. */
#include "records/base/random.h"
#include "records/op/macros.h"
#include "records/op/reader.h"

#include <string.h>

enum { MAX_TRIES = 20000 };

/* The values that each parameter may take: the reference's own, or else its list. */
static clrec_status list_choices(clr_env *env, clr_value *lists, clrec_error *error)
{
    const clr_op *op = env->op;
    for (size_t p = 0; p < op->param_count; p++) {
        const json_t *named = json_object_get(op->reference_values, op->params[p].name);
        if (named) {
            clr_value *only = clr_arena_alloc(&env->param_arena, 1, sizeof *only);
            if (!only)
                return clr_fail_memory(error);
            CLR_TRY(clr_value_from_json(named, &env->param_arena, only, error));
            lists[p] = (clr_value){.kind = CLR_VALUE_LIST, .count = 1, .items = only};
            continue;
        }
        CLR_TRY(
            clr_expr_eval(op->params[p].values, env->slots, &env->param_arena, &lists[p], error));
        if (lists[p].kind != CLR_VALUE_LIST || !lists[p].count)
            return clr_fail(error, CLREC_BAD_INPUT, "params.%s: gives no list of values",
                            op->params[p].name);
    }
    return CLREC_OK;
}

static bool valid(clr_env *env)
{
    const clr_expr *broken;
    return clr_env_check(env, &broken, NULL) == CLREC_OK && !broken;
}

static void set_first(clr_env *env, const clr_value *lists)
{
    for (size_t p = 0; p < env->op->param_count; p++)
        env->params[p] = lists[p].items[0];
}

clrec_status clr_env_set_reference_params(clr_env *env, clrec_error *error)
{
    const clr_op *op = env->op;
    for (size_t s = 0; !op->reference_values && s < json_array_size(op->start); s++) {
        CLR_TRY(clr_env_set_params(env, json_array_get(op->start, s), error));
        if (valid(env))
            return CLREC_OK;
    }
    memset(env->params, 0, op->param_count * sizeof *env->params);
    clr_arena_reset(&env->param_arena);
    clr_value *lists = clr_arena_alloc(&env->param_arena, op->param_count, sizeof *lists);
    if (!lists)
        return clr_fail_memory(error);
    CLR_TRY(list_choices(env, lists, error));
    set_first(env, lists);
    /* Early values tend to be small, and so to fit any device: widen the choice gradually. */
    clr_random random = {1};
    for (uint64_t tries = 0; op->param_count && tries < MAX_TRIES; tries++) {
        if (valid(env))
            return CLREC_OK;
        for (size_t p = 0; p < op->param_count; p++) {
            uint64_t among = tries < MAX_TRIES / 2 ? 2 + tries / 256 : UINT64_MAX;
            among = among < lists[p].count ? among : lists[p].count;
            env->params[p] = lists[p].items[clr_random_below(&random, among)];
        }
    }
    set_first(env, lists);
    return CLREC_OK;
}
