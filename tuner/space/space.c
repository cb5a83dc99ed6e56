/*
 * Builds a space in four steps: evaluate the parameters' values (axes.h), cut the constraints and
 * limits into rules (rule.h), apply the rules one by one to a diagram of all points
 * (constraint_filter.h), and number what is left (index.h).
 *
 * A rule that would cost too much is *deferred*: it stays out of the diagram and is checked on each
 * point that is drawn or looked up. The count is then estimated from a sample.
 */
#include "tuner/space/space.h"

#include "support/base/alloc.h"
#include "tuner/space/axes.h"
#include "tuner/space/constraint_filter.h"
#include "tuner/space/index.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MAX_POINTS 1e300

/*
 * A hit is a valid point in the sample. The estimate's relative standard error is at most 1 /
 * sqrt(hits), which is 0.7% at ENOUGH_HITS.
 */
enum { ENOUGH_HITS = 20000, TOO_FEW_HITS = 100 };

static const char *const limit_names[CLR_LIMIT_COUNT] = {
    [CLR_LIMIT_GEOMETRY] = "launch geometry",
    [CLR_LIMIT_WORK_GROUP] = "max_work_group_size",
    [CLR_LIMIT_WORK_ITEMS] = "max_work_item_sizes",
    [CLR_LIMIT_LOCAL_MEM] = "local_mem_bytes",
    [CLR_LIMIT_CONSTANT_MEM] = "max_constant_buffer_bytes",
    [CLR_LIMIT_ALLOC] = "max_alloc_bytes",
    [CLR_LIMIT_IMAGE] = "image size",
};

struct clr_space {
    clr_domain domain;
    clr_axis *axes;
    clr_arena values;
    clr_rule_evaluator evaluator;
    clr_rules rules;
    uint32_t *axis_of, *widths; /* by level */
    clr_diagram diagram;
    clr_set_index index;

    const clr_rule **deferred;
    size_t deferred_count;
    uint64_t draws, hits; /* the sample behind an estimated count */

    clr_rejection *rejections;
    size_t rejection_count;
    const clr_rejection *emptied_by;
    double count_before_empty; /* the variants that were left before that rule */
    uint32_t *example;         /* one of those variants, or the point that gave an error */
};

static void set_params(clr_space *space, const uint32_t *point)
{
    for (size_t a = 0; a < space->domain.axis_count; a++)
        space->evaluator.env->params[a] = space->axes[a].values[point[a]];
}

/*
 * Checks the deferred rules. A rejection outweighs an error, and *source says which rule made it.
 */
static clr_rule_result evaluate_deferred(clr_space *space, const uint32_t *point, size_t *source)
{
    clr_rule_result all = CLR_ALLOWED;
    if (space->deferred_count)
        set_params(space, point);
    for (size_t r = 0; r < space->deferred_count && all != CLR_REJECTED; r++) {
        clr_rule_result result = clr_rule_evaluate(space->deferred[r], &space->evaluator);
        all = result == CLR_ALLOWED ? all : result;
        *source = space->deferred[r]->source;
    }
    return all;
}

static bool contains(void *context, const uint32_t *point)
{
    clr_space *space = context;
    size_t source;
    return clr_set_index_contains(&space->index, point) &&
           evaluate_deferred(space, point, &source) == CLR_ALLOWED;
}

static void at(void *context, uint64_t index, uint32_t *point)
{
    clr_set_index_at(&((clr_space *)context)->index, index, point);
}

static bool sample(void *context, clr_random *random, uint32_t *point)
{
    enum { DRAW_MARGIN = 40 }; /* times the expected number of draws */
    clr_space *space = context;
    if (space->domain.valid == 0)
        return false;
    size_t source;
    for (uint64_t left = space->hits ? DRAW_MARGIN * space->draws / space->hits : 1; left; left--) {
        clr_set_index_draw(&space->index, random, point);
        if (evaluate_deferred(space, point, &source) == CLR_ALLOWED)
            return true;
    }
    return false;
}

/* Evaluates a point that gave an error again, through the full checks, to get their message. */
static clrec_status fail_at(clr_space *space, const uint32_t *point, clrec_error *error)
{
    const clr_expr *broken;
    clr_launch *launch;
    set_params(space, point);
    CLR_TRY(clr_env_check(space->evaluator.env, &broken, error));
    CLR_TRY(clr_launch_create(space->evaluator.env, &launch, error));
    clr_launch_destroy(launch);
    return clr_fail_memory(error); /* only an allocation can fail once and then succeed */
}

static void first_point(const clr_space *space, clr_set set, uint32_t *point)
{
    for (uint32_t level = 0; level < space->diagram.level_count; level++) {
        clr_edge edge = {0, set};
        if (space->diagram.nodes[set].level == level)
            edge = clr_set_edges(&space->diagram, set)[0];
        point[space->axis_of[level]] = edge.value;
        set = edge.child;
    }
}

static clr_filter_result apply(clr_space *space, clr_constraint_filter *filter,
                               const clr_rule *rule)
{
    double before = clr_set_points(&space->diagram, filter->kept, 0);
    if (before == 0)
        return CLR_FILTERED;
    first_point(space, filter->kept, space->example);
    clr_filter_result outcome = clr_constraint_filter_apply(filter, rule);
    clr_rejection *rejection = &space->rejections[rule->source];
    rejection->variants += fmax(before - clr_set_points(&space->diagram, filter->kept, 0), 0);
    if (filter->kept == CLR_SET_EMPTY) {
        space->emptied_by = rejection;
        space->count_before_empty = before;
    }
    return outcome;
}

/*
 * In `a and b`, a false b must not hide that a has no value. So once a term meets an error, or is
 * deferred, the constraint is taken in one piece in place of its other terms.
 */
static void apply_rules(clr_space *space, clr_constraint_filter *filter)
{
    bool *taken_whole = clr_alloc(space->rejection_count, sizeof *taken_whole);
    for (size_t r = 0; r < space->rules.count; r++) {
        const clr_rule *rule = space->rules.list[r];
        if (rule->whole == rule || taken_whole[rule->source])
            continue;
        clr_filter_result outcome = apply(space, filter, rule);
        if (rule->whole && outcome != CLR_FILTERED) {
            rule = rule->whole;
            taken_whole[rule->source] = true;
            if (outcome == CLR_FILTERED_WITH_ERRORS)
                outcome = apply(space, filter, rule);
        }
        if (outcome == CLR_TOO_COSTLY)
            space->deferred[space->deferred_count++] = rule;
    }
    free(taken_whole);
}

static clrec_status estimate(clr_space *space, int64_t budget, clrec_error *error)
{
    clr_random random = {0};
    uint64_t *rejected = clr_alloc(space->rejection_count, sizeof *rejected);
    clr_rule_result result = CLR_ALLOWED;
    space->evaluator.steps = 0;
    while (space->hits < ENOUGH_HITS && space->evaluator.steps < (uint64_t)budget &&
           result != CLR_UNDEFINED) {
        size_t source = 0;
        clr_set_index_draw(&space->index, &random, space->example);
        result = evaluate_deferred(space, space->example, &source);
        space->evaluator.steps += 4 * space->domain.axis_count;
        space->draws++;
        space->hits += result == CLR_ALLOWED;
        rejected[source] += result == CLR_REJECTED;
    }
    double each = space->domain.valid / (double)space->draws;
    space->domain.valid = ceil(each * (double)space->hits);
    space->domain.indexable = 0;
    space->domain.estimated = true;
    for (size_t r = 0; r < space->deferred_count; r++) {
        size_t source = space->deferred[r]->source;
        space->rejections[source].variants += round(each * (double)rejected[source]);
        space->rejections[source].estimated = true;
        if (!space->hits && rejected[source])
            space->emptied_by = &space->rejections[source];
        rejected[source] = 0;
    }
    free(rejected);
    return result == CLR_UNDEFINED ? fail_at(space, space->example, error) : CLREC_OK;
}

static clrec_status count(clr_space *space, int64_t budget, clrec_error *error)
{
    clr_diagram *diagram = &space->diagram;
    clr_diagram_init(diagram, space->widths, (uint32_t)space->domain.axis_count);
    diagram->budget = budget;
    clr_constraint_filter filter = {diagram,
                                    &space->evaluator,
                                    space->axes,
                                    space->axis_of,
                                    space->domain.total > 0 ? CLR_SET_ALL : CLR_SET_EMPTY,
                                    CLR_SET_EMPTY};
    apply_rules(space, &filter);

    diagram->budget = budget;
    clr_set undefined = clr_set_intersect(diagram, filter.kept, filter.undefined);
    if (undefined && !space->deferred_count) {
        first_point(space, undefined, space->example);
        return fail_at(space, space->example, error);
    }
    /*
     * An error counts only if no deferred rule rejects its point, which is unknown until the point
     * is drawn. So every rule is deferred.
     */
    if (undefined || diagram->exhausted) {
        space->deferred_count = 0;
        for (size_t r = 0; r < space->rules.count; r++)
            if (!space->rules.list[r]->whole || space->rules.list[r]->whole == space->rules.list[r])
                space->deferred[space->deferred_count++] = space->rules.list[r];
    }
    clr_set_index_init(&space->index, diagram, space->axis_of, filter.kept);
    space->domain.indexable = space->index.count;
    space->domain.valid = clr_set_points(diagram, space->index.root, 0);
    bool exact = !space->deferred_count || space->domain.valid == 0;
    return exact ? CLREC_OK : estimate(space, (budget + CLR_SPACE_USUAL_BUDGET) / 6, error);
}

static clrec_status make_axes(clr_space *space, clrec_error *error)
{
    size_t axis_count = space->evaluator.env->op->param_count;
    space->axes = clr_alloc(axis_count, sizeof *space->axes);
    CLR_TRY(clr_axes_evaluate(space->evaluator.env, &space->values, space->axes, error));
    space->domain = (clr_domain){.axes = space->axes,
                                 .axis_count = axis_count,
                                 .total = 1,
                                 .context = space,
                                 .contains = contains,
                                 .at = at,
                                 .sample = sample};
    for (size_t a = 0; a < axis_count; a++) {
        space->domain.total *= space->axes[a].count;
        if (space->domain.total > MAX_POINTS)
            return clr_fail(error, CLREC_BAD_INPUT, "params: there are more than %g combinations",
                            MAX_POINTS);
    }
    return CLREC_OK;
}

static clrec_status make_rules(clr_space *space, const clr_limits *limits, clrec_error *error)
{
    const clr_op *op = space->evaluator.env->op;
    space->rules = (clr_rules){.op = op, .axes = space->axes};
    CLR_TRY(clr_rules_add_constraints(&space->rules, error));
    space->rejections =
        clr_alloc(op->constraint_count + CLR_LIMIT_COUNT, sizeof *space->rejections);
    for (size_t c = 0; c < op->constraint_count; c++)
        space->rejections[space->rejection_count++].text = clr_expr_text(op->constraints[c]);
    if (limits) {
        space->evaluator.limits = *limits;
        space->evaluator.limits.work_group_size =
            clr_limits_group_size(limits, &space->evaluator.env->op->pipeline);
        clr_rules_add_limits(&space->rules);
        for (clr_limit limit = CLR_LIMIT_GEOMETRY; limit < CLR_LIMIT_COUNT; limit++)
            space->rejections[space->rejection_count++] =
                (clr_rejection){.limit = limit, .text = limit_names[limit]};
    }
    clr_rules_sort(&space->rules);
    space->deferred = clr_alloc(space->rules.count, sizeof *space->deferred);
    space->example = clr_alloc(op->param_count, sizeof *space->example);
    space->axis_of = clr_alloc(op->param_count, sizeof *space->axis_of);
    space->widths = clr_alloc(op->param_count, sizeof *space->widths);
    clr_rules_order_axes(&space->rules, space->axis_of);
    for (size_t level = 0; level < op->param_count; level++)
        space->widths[level] = space->axes[space->axis_of[level]].count;
    return CLREC_OK;
}

clrec_status clr_space_create_within(const clr_op *op, const json_t *shape, const json_t *hw,
                                     const clr_limits *limits, int64_t budget, clr_space **space,
                                     clrec_error *error)
{
    *space = clr_alloc(1, sizeof **space);
    clrec_status status = clr_env_create(op, shape, hw, &(*space)->evaluator.env, error);
    if (status == CLREC_OK)
        status = make_axes(*space, error);
    if (status == CLREC_OK)
        status = make_rules(*space, limits, error);
    if (status == CLREC_OK)
        status = count(*space, budget, error);
    if (status != CLREC_OK) {
        clr_space_destroy(*space);
        *space = NULL;
    }
    return status;
}

clrec_status clr_space_create(const clr_op *op, const json_t *shape, const json_t *hw,
                              const clr_limits *limits, clr_space **space, clrec_error *error)
{
    CLR_TRY(clr_space_create_within(op, shape, hw, limits, CLR_SPACE_USUAL_BUDGET, space, error));
    if (!(*space)->domain.estimated || (*space)->hits >= TOO_FEW_HITS)
        return CLREC_OK;
    /* Valid points are too rare to be found by chance, so a count is worth some seconds. */
    clr_space_destroy(*space);
    return clr_space_create_within(op, shape, hw, limits, 16 * CLR_SPACE_USUAL_BUDGET, space,
                                   error);
}

void clr_space_destroy(clr_space *space)
{
    if (!space)
        return;
    clr_set_index_free(&space->index);
    clr_diagram_free(&space->diagram);
    clr_rules_free(&space->rules);
    clr_env_destroy(space->evaluator.env);
    clr_arena_free(&space->values);
    free(space->axes);
    free(space->axis_of);
    free(space->widths);
    free(space->deferred);
    free(space->rejections);
    free(space->example);
    free(space);
}

const clr_domain *clr_space_domain(const clr_space *space)
{
    return &space->domain;
}

size_t clr_space_rejections(const clr_space *space, const clr_rejection **rejections)
{
    *rejections = space->rejections;
    return space->rejection_count;
}

static void add_example(clr_space *space, clr_text *why)
{
    clr_launch *launch;
    set_params(space, space->example);
    if (clr_launch_create(space->evaluator.env, &launch, NULL) != CLREC_OK)
        return;
    clr_text_add(why, "; for example, ");
    clr_launch_check(launch, &space->evaluator.limits, why);
    clr_launch_destroy(launch);
}

void clr_space_why_empty(clr_space *space, clr_text *why)
{
    for (size_t a = 0; a < space->domain.axis_count; a++) {
        if (!space->axes[a].count) {
            clr_text_printf(why, "the parameter %s has no values", space->axes[a].name);
            return;
        }
    }
    const clr_rejection *emptied_by = space->emptied_by;
    if (!emptied_by)
        return;
    clr_text_printf(why, emptied_by->limit ? "the limit on %s" : "the constraint \"%s\"",
                    emptied_by->text);
    if (space->domain.estimated)
        clr_text_printf(why,
                        " rejects the last of %" PRIu64 " random variants; valid ones are too "
                        "rare to find, so split it into constraints on fewer parameters",
                        space->draws);
    else if (space->count_before_empty == 1)
        clr_text_add(why, " rejects the only variant that is left");
    else
        clr_text_printf(why, " rejects all %.16g variants that are left",
                        space->count_before_empty);
    if (emptied_by->limit)
        add_example(space, why);
}
