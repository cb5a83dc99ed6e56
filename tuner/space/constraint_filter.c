#include "tuner/space/constraint_filter.h"

#include "support/base/alloc.h"
#include "tuner/space/interval_pruning.h"

#include <math.h>
#include <stdlib.h>

/* What visiting a point costs besides its expressions, and the least that they cost. */
enum { POINT_STEPS = 3, MIN_RULE_STEPS = 5, MEMO_STEPS = 16 };

/*
 * Interval pruning pays off for a rule with this many combinations, and runs of values this long.
 */
enum { MANY_COMBINATIONS = 256, SHORTEST_RUN = 16 };

typedef struct walk {
    clr_constraint_filter *filter;
    const clr_rule *rule;
    uint32_t *levels; /* those that the rule reads */
    uint32_t level_count;
    bool only_undefined; /* collect the points with errors, not all that the rule does not reject */
    bool met_undefined;
    clr_interval_pruner *pruner; /* or NULL */
    clr_memo found;              /* results, by the key that the pruner gives */
} walk;

static clr_set evaluate_point(walk *w)
{
    clr_rule_evaluator *evaluator = w->filter->evaluator;
    evaluator->steps = POINT_STEPS;
    clr_rule_result result = clr_rule_evaluate(w->rule, evaluator);
    clr_diagram_spend(w->filter->diagram, evaluator->steps);
    w->met_undefined |= result == CLR_UNDEFINED;
    bool wanted = w->only_undefined ? result == CLR_UNDEFINED : result != CLR_REJECTED;
    return wanted ? CLR_SET_ALL : CLR_SET_EMPTY;
}

static clr_edge choice(const walk *w, clr_set set, uint32_t level, uint32_t index)
{
    const clr_diagram *diagram = w->filter->diagram;
    return diagram->nodes[set].level == level ? clr_set_edges(diagram, set)[index]
                                              : (clr_edge){index, set};
}

static clr_set collect(walk *w, clr_set set, uint32_t depth);

/*
 * Appends the edges for the choices from `first` to `end` to the level's new edges, of which there
 * are `count`, and returns their new number. A long run is bisected until interval pruning decides
 * it or it is short.
 */
static uint32_t collect_run(walk *w, clr_set set, uint32_t depth, uint32_t first, uint32_t end,
                            uint32_t count)
{
    clr_diagram *diagram = w->filter->diagram;
    uint32_t level = w->levels[depth], axis = w->filter->axis_of[level];
    clr_prediction prediction = CLR_UNCLEAR;
    if (w->pruner && end - first > SHORTEST_RUN && !diagram->exhausted &&
        clr_interval_pruner_narrow(w->pruner, axis, choice(w, set, level, first).value,
                                   choice(w, set, level, end - 1).value)) {
        uint64_t key;
        prediction = clr_interval_pruner_predict(w->pruner, diagram, &key);
        if (prediction < CLR_ALL_ALLOWED) {
            uint32_t middle = first + (end - first) / 2;
            count = collect_run(w, set, depth, first, middle, count);
            return collect_run(w, set, depth, middle, end, count);
        }
        if (prediction == CLR_ALL_REJECTED || w->only_undefined)
            return count;
        clr_diagram_spend(diagram, end - first);
    }
    if (w->pruner)
        clr_interval_pruner_bind(w->pruner, axis);
    for (uint32_t i = first; i < end && !diagram->exhausted; i++) {
        clr_edge edge = choice(w, set, level, i);
        w->filter->evaluator->env->params[axis] = w->filter->axes[axis].values[edge.value];
        edge.child =
            prediction == CLR_ALL_ALLOWED ? CLR_SET_ALL : collect(w, edge.child, depth + 1);
        if (edge.child)
            diagram->new_edges[level][count++] = edge;
    }
    return count;
}

/*
 * Evaluates the rule on every point of `set`, from the rule's level number `depth` down. `set` must
 * test only the rule's levels. The result may also hold points outside `set`.
 */
static clr_set collect(walk *w, clr_set set, uint32_t depth)
{
    if (depth == w->level_count)
        return evaluate_point(w);
    clr_diagram *diagram = w->filter->diagram;
    uint64_t key = 0;
    clr_prediction prediction =
        w->pruner ? clr_interval_pruner_predict(w->pruner, diagram, &key) : CLR_UNCLEAR;
    if (prediction >= CLR_ALL_ALLOWED)
        return prediction == CLR_ALL_ALLOWED && !w->only_undefined ? CLR_SET_ALL : CLR_SET_EMPTY;
    key = clr_mix(key + ((uint64_t)set << 32 | depth << 1 | w->only_undefined));
    clr_set found;
    if (prediction == CLR_KEYED && clr_memo_find(&w->found, key, &found))
        return found;

    uint32_t level = w->levels[depth];
    const clr_set_node *node = &diagram->nodes[set];
    uint32_t choices = node->level == level ? node->edge_count : diagram->widths[level];
    found = clr_diagram_make(diagram, level, collect_run(w, set, depth, 0, choices, 0));
    if (w->pruner)
        clr_interval_pruner_unbind(w->pruner, w->filter->axis_of[level]);
    if (prediction == CLR_KEYED && clr_diagram_spend(diagram, MEMO_STEPS))
        clr_memo_add(&w->found, key, found);
    return found;
}

/* The combinations of the rule's parameters that earlier rules have left, or a superset of them. */
static clr_set combinations(walk *w, double *count)
{
    clr_diagram *diagram = w->filter->diagram;
    bool *read = clr_alloc(diagram->level_count, sizeof *read);
    double others = 1;
    for (uint32_t level = 0; level < diagram->level_count; level++) {
        read[level] = w->rule->reads[w->filter->axis_of[level]];
        if (read[level])
            w->levels[w->level_count++] = level;
        else
            others *= diagram->widths[level];
    }
    /* Projecting can cost more than evaluating every combination. If so, that is done instead. */
    int64_t spare =
        diagram->budget - (int64_t)fmin(w->rule->cost + 1e4, (double)diagram->budget / 2);
    diagram->budget -= spare;
    clr_set set = clr_set_project(diagram, w->filter->kept, read);
    diagram->budget += spare;
    if (diagram->exhausted) {
        set = CLR_SET_ALL;
        diagram->exhausted = false;
        clr_memo_clear(&diagram->memo);
    }
    free(read);
    *count = clr_set_points(diagram, set, 0) / others;
    return set;
}

static clr_filter_result apply_rule(walk *w)
{
    clr_constraint_filter *filter = w->filter;
    clr_diagram *diagram = filter->diagram;
    double count;
    clr_set remaining = combinations(w, &count);
    if (w->rule->expr && count >= MANY_COMBINATIONS)
        w->pruner = clr_interval_pruner_create(w->rule, filter->evaluator->env, filter->axes);
    if (!w->pruner && count * (POINT_STEPS + MIN_RULE_STEPS) > (double)diagram->budget)
        return CLR_TOO_COSTLY;
    clr_set kept = clr_set_intersect(diagram, filter->kept, collect(w, remaining, 0));
    clr_set undefined = filter->undefined;
    w->only_undefined = true;
    if (w->met_undefined)
        undefined = clr_set_unite(diagram, undefined, collect(w, remaining, 0));
    if (diagram->exhausted)
        return CLR_TOO_COSTLY;
    filter->kept = kept;
    filter->undefined = undefined;
    return w->met_undefined ? CLR_FILTERED_WITH_ERRORS : CLR_FILTERED;
}

clr_filter_result clr_constraint_filter_apply(clr_constraint_filter *filter, const clr_rule *rule)
{
    clr_diagram *diagram = filter->diagram;
    if (filter->kept == CLR_SET_EMPTY)
        return CLR_FILTERED;
    if (diagram->budget <= 0)
        return CLR_TOO_COSTLY;
    /* A rule that cannot be finished must leave something for the cheaper ones after it. */
    int64_t reserve = diagram->budget / 4;
    diagram->budget -= reserve;
    walk w = {.filter = filter,
              .rule = rule,
              .levels = clr_alloc(diagram->level_count, sizeof(uint32_t))};
    clr_filter_result outcome = apply_rule(&w);
    free(w.levels);
    clr_memo_clear(&w.found);
    clr_interval_pruner_destroy(w.pruner);
    diagram->budget += reserve;
    if (diagram->exhausted || clr_diagram_needs_compacting(diagram)) {
        clr_set sets[] = {filter->kept, filter->undefined};
        clr_diagram_compact(diagram, sets, CLR_COUNT(sets));
        filter->kept = sets[0];
        filter->undefined = sets[1];
    }
    return outcome;
}
