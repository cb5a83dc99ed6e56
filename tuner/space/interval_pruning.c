#include "tuner/space/interval_pruning.h"

#include "records/expr/bound.h"
#include "support/base/alloc.h"

#include <stdlib.h>

struct clr_interval_pruner {
    const clr_expr *expr;
    const clr_env *env;
    const clr_axis *axes;
    clr_bound *slots;
    clr_bound *params; /* into `slots` */
    struct extent {
        clr_bound whole;
        bool ascending;
    } * extents; /* by axis */
};

static struct extent measure(const clr_axis *axis, uint64_t shape)
{
    struct extent extent = {{INT64_MAX, INT64_MIN, shape}, true};
    for (const clr_value *value = axis->values; value < axis->values + axis->count; value++) {
        if (!clr_value_is_integer(value))
            return (struct extent){{1, 0, shape}, false};
        extent.ascending &= value->integer >= extent.whole.high;
        if (value->integer < extent.whole.low)
            extent.whole.low = value->integer;
        if (value->integer > extent.whole.high)
            extent.whole.high = value->integer;
    }
    return extent;
}

/*
 * Whether the constraint can be bounded at all. It tries each parameter's greatest value, since a
 * whole range often has a 0 in a divisor, which would make a good rule look hopeless.
 */
static bool is_promising(const clr_interval_pruner *pruner, const clr_rule *rule)
{
    for (size_t p = 0; p < pruner->env->op->param_count; p++) {
        clr_bound whole = pruner->extents[p].whole;
        if (rule->reads[p] && whole.low <= whole.high)
            whole.low = whole.high;
        pruner->params[p] = whole;
    }
    clr_bound bound;
    uint64_t steps = 0;
    return clr_expr_bound(rule->expr, pruner->env->slots, pruner->slots, &bound, &steps);
}

clr_interval_pruner *clr_interval_pruner_create(const clr_rule *rule, clr_env *env,
                                                const clr_axis *axes)
{
    const clr_op *op = env->op;
    clr_interval_pruner *pruner = clr_alloc(1, sizeof *pruner);
    *pruner = (clr_interval_pruner){.expr = rule->expr,
                                    .env = env,
                                    .axes = axes,
                                    .slots = clr_alloc(op->slot_count, sizeof(clr_bound)),
                                    .extents = clr_alloc(op->param_count, sizeof(struct extent))};
    pruner->params = pruner->slots + op->shape_count;
    for (size_t p = 0; p < op->param_count; p++)
        if (rule->reads[p])
            pruner->extents[p] = measure(&axes[p], p + 1);
    if (!is_promising(pruner, rule)) {
        clr_interval_pruner_destroy(pruner);
        return NULL;
    }
    for (uint32_t p = 0; p < op->param_count; p++)
        clr_interval_pruner_unbind(pruner, p);
    return pruner;
}

void clr_interval_pruner_destroy(clr_interval_pruner *pruner)
{
    if (!pruner)
        return;
    free(pruner->slots);
    free(pruner->extents);
    free(pruner);
}

void clr_interval_pruner_unbind(clr_interval_pruner *pruner, uint32_t axis)
{
    pruner->params[axis] = pruner->extents[axis].whole;
}

void clr_interval_pruner_bind(clr_interval_pruner *pruner, uint32_t axis)
{
    pruner->params[axis].shape = 0;
}

bool clr_interval_pruner_narrow(clr_interval_pruner *pruner, uint32_t axis, uint32_t first,
                                uint32_t last)
{
    const clr_value *values = pruner->axes[axis].values;
    const struct extent *extent = &pruner->extents[axis];
    if (extent->ascending)
        pruner->params[axis] =
            (clr_bound){values[first].integer, values[last].integer, extent->whole.shape};
    return extent->ascending;
}

clr_prediction clr_interval_pruner_predict(const clr_interval_pruner *pruner, clr_diagram *diagram,
                                           uint64_t *key)
{
    clr_bound bound;
    uint64_t steps = 0;
    bool known = clr_expr_bound(pruner->expr, pruner->env->slots, pruner->slots, &bound, &steps);
    clr_diagram_spend(diagram, steps);
    if (!known)
        return CLR_UNCLEAR;
    *key = clr_mix(clr_mix(bound.shape) + (uint64_t)bound.low);
    if (bound.low > 0 || bound.high < 0)
        return CLR_ALL_ALLOWED;
    return bound.low == bound.high ? CLR_ALL_REJECTED : CLR_KEYED;
}
