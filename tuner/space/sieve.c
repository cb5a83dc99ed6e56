#include "tuner/space/sieve.h"

#include "probe/sys/alloc.h"

#include <stdlib.h>

/* What visiting a point costs besides its expressions, and the least that they cost. */
enum { POINT_STEPS = 3, LEAST_RULE_STEPS = 5 };

typedef struct walk {
    clr_sieve *sieve;
    const clr_rule *rule;
    uint32_t *levels; /* those that the rule reads */
    uint32_t level_count;
    bool only_undefined; /* else it collects all that is not rejected */
    bool met_undefined;
} walk;

static clr_set judge_point(walk *w)
{
    clr_judge *judge = w->sieve->judge;
    judge->steps = POINT_STEPS;
    clr_verdict verdict = clr_rule_judge(w->rule, judge);
    clr_diagram_spend(w->sieve->diagram, judge->steps);
    w->met_undefined |= verdict == CLR_UNDEFINED;
    bool wanted = w->only_undefined ? verdict == CLR_UNDEFINED : verdict != CLR_REJECTED;
    return wanted ? CLR_SET_ALL : CLR_SET_EMPTY;
}

/* Judges every point of `set`, which tests only the rule's levels, from the one at `depth`. */
static clr_set collect(walk *w, clr_set set, uint32_t depth)
{
    if (depth == w->level_count)
        return judge_point(w);
    clr_diagram *diagram = w->sieve->diagram;
    uint32_t level = w->levels[depth], axis = w->sieve->axis_of[level], count = 0;
    clr_set_node node = diagram->nodes[set];
    uint32_t choices = node.level == level ? node.edge_count : diagram->widths[level];
    for (uint32_t i = 0; i < choices && !diagram->exhausted; i++) {
        clr_edge edge =
            node.level == level ? diagram->edges[node.first_edge + i] : (clr_edge){i, set};
        w->sieve->judge->env->params[axis] = w->sieve->axes[axis].values[edge.value];
        edge.child = collect(w, edge.child, depth + 1);
        if (edge.child)
            diagram->drafts[level][count++] = edge;
    }
    return clr_diagram_make(diagram, level, count);
}

/* The combinations of the rule's parameters that are still in play. */
static clr_set combinations(walk *w, double *count)
{
    clr_diagram *diagram = w->sieve->diagram;
    bool *read = clr_alloc(diagram->level_count, sizeof *read);
    double others = 1;
    for (uint32_t level = 0; level < diagram->level_count; level++) {
        read[level] = w->rule->reads[w->sieve->axis_of[level]];
        if (read[level])
            w->levels[w->level_count++] = level;
        else
            others *= diagram->widths[level];
    }
    clr_set set = clr_set_project(diagram, w->sieve->kept, read);
    free(read);
    *count = clr_set_points(diagram, set, 0) / others;
    return set;
}

static clr_sifting sift(walk *w)
{
    clr_sieve *sieve = w->sieve;
    clr_diagram *diagram = sieve->diagram;
    double count;
    clr_set in_play = combinations(w, &count);
    if (diagram->exhausted || count * (POINT_STEPS + LEAST_RULE_STEPS) > (double)diagram->budget)
        return CLR_TOO_COSTLY;
    clr_set kept = clr_set_intersect(diagram, sieve->kept, collect(w, in_play, 0));
    clr_set undefined = sieve->undefined;
    w->only_undefined = true;
    if (w->met_undefined)
        undefined = clr_set_unite(diagram, undefined, collect(w, in_play, 0));
    if (diagram->exhausted)
        return CLR_TOO_COSTLY;
    sieve->kept = kept;
    sieve->undefined = undefined;
    return w->met_undefined ? CLR_SIFTED_WITH_ERRORS : CLR_SIFTED;
}

clr_sifting clr_sieve_apply(clr_sieve *sieve, const clr_rule *rule)
{
    clr_diagram *diagram = sieve->diagram;
    if (sieve->kept == CLR_SET_EMPTY)
        return CLR_SIFTED;
    if (diagram->budget <= 0)
        return CLR_TOO_COSTLY;
    /* A rule that cannot be finished must leave something for the cheaper ones after it. */
    int64_t reserve = diagram->budget / 4;
    diagram->budget -= reserve;
    walk w = {
        .sieve = sieve, .rule = rule, .levels = clr_alloc(diagram->level_count, sizeof(uint32_t))};
    clr_sifting outcome = sift(&w);
    free(w.levels);
    diagram->budget += reserve;
    if (diagram->exhausted || clr_diagram_crowded(diagram)) {
        clr_set sets[] = {sieve->kept, sieve->undefined};
        clr_diagram_keep(diagram, sets, CLR_COUNT(sets));
        sieve->kept = sets[0];
        sieve->undefined = sets[1];
    }
    return outcome;
}
