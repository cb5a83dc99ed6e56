#include "records/select/grid.h"

#include <math.h>

const char *const clr_grid_names[] = {"grid.x", "grid.y", "grid.z", "grid.waves"};

static bool evaluate(clr_env *env, const clr_expr *expr, clr_value *value)
{
    return clr_expr_eval(expr, env->slots, &env->scratch, value, NULL) == CLREC_OK;
}

static const clr_step *main_step(const clr_pipeline *pipeline, clr_env *env)
{
    for (unsigned dims = 3; dims > 0; dims--) {
        for (size_t i = 0; i < pipeline->step_count; i++) {
            const clr_step *step = &pipeline->steps[i];
            clr_value runs;
            if (step->dims == dims &&
                (!step->when || (evaluate(env, step->when, &runs) && clr_value_truth(&runs))))
                return step;
        }
    }
    return NULL;
}

/* Where the driver chooses the local size, each work-item counts as a group. */
static bool count_groups(clr_env *env, const clr_step *step, unsigned dim, double *groups)
{
    clr_value value;
    double global, local = 1;
    if (!evaluate(env, step->global[dim], &value) || !clr_value_number(&value, &global))
        return false;
    if (step->local[dim] && (!evaluate(env, step->local[dim], &value) ||
                             (value.kind != CLR_VALUE_NONE && !clr_value_number(&value, &local))))
        return false;
    *groups = global / local;
    return local >= 1 && *groups >= 1;
}

bool clr_grid_of(const clr_pipeline *pipeline, clr_env *env, uint32_t compute_units, clr_grid *grid)
{
    clr_arena_reset(&env->scratch);
    const clr_step *step = main_step(pipeline, env);
    double groups = 1;
    *grid = (clr_grid){{1, 1, 1, 1}};
    for (unsigned dim = 0; step && dim < step->dims; dim++) {
        if (!count_groups(env, step, dim, &grid->facts[dim]))
            return false;
        groups *= grid->facts[dim];
    }
    grid->facts[CLR_GRID_WAVES] = ceil(groups / (compute_units ? compute_units : 1));
    return step != NULL;
}

static clrec_status specialize(clr_env *env, const clr_expr **expr, clrec_error *error)
{
    return *expr ? clr_expr_specialize(*expr, env->slots, env->op->shape_count, &env->arena, expr,
                                       error)
                 : CLREC_OK;
}

clrec_status clr_grid_specialize(clr_env *env, clr_pipeline *pipeline, clrec_error *error)
{
    *pipeline = env->op->pipeline;
    clr_step *steps = clr_arena_alloc(&env->arena, pipeline->step_count, sizeof *steps);
    if (!steps)
        return clr_fail_memory(error);
    for (size_t i = 0; i < pipeline->step_count; i++) {
        steps[i] = pipeline->steps[i];
        CLR_TRY(specialize(env, &steps[i].when, error));
        for (unsigned dim = 0; dim < steps[i].dims; dim++) {
            CLR_TRY(specialize(env, &steps[i].global[dim], error));
            CLR_TRY(specialize(env, &steps[i].local[dim], error));
        }
    }
    pipeline->steps = steps;
    return CLREC_OK;
}
