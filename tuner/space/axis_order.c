/*
 * Orders the axes for the diagram. Its width at a level is at most the number of combinations of
 * the axes above that share a rule with an axis below. A greedy choice keeps those few, and
 * finishes one group of joined axes before it starts the next.
 */
#include "support/base/alloc.h"
#include "tuner/space/rule.h"

#include <math.h>
#include <stdlib.h>

/* A rule over this many combinations joins too much to say anything about the order. */
#define MAX_ORDERING_COST 1e9

typedef struct graph {
    size_t count;
    bool *joined; /* count by count */
    bool *placed;
    long *open; /* how many of its neighbours are not placed */
    long *bits; /* log2 of its values, in whole sixteenths so that all machines agree */
} graph;

static void join(graph *g, const clr_rule *rule)
{
    for (size_t a = 0; a < g->count; a++) {
        for (size_t b = 0; rule->reads[a] && b < g->count; b++) {
            if (a != b && rule->reads[b] && !g->joined[a * g->count + b]) {
                g->joined[a * g->count + b] = true;
                g->open[a]++;
            }
        }
    }
}

/* Estimates how much placing this axis next widens the diagram. The lowest score is placed. */
static int64_t score(const graph *g, size_t axis)
{
    int64_t widening = g->open[axis] ? g->bits[axis] : 0, links = 0;
    for (size_t other = 0; other < g->count; other++) {
        if (g->placed[other] && g->joined[axis * g->count + other]) {
            links++;
            /* An axis stops adding width once all its neighbours are placed. Credit a share now. */
            widening -= g->bits[other] / g->open[other];
        }
    }
    return links ? widening : INT32_MAX + (int64_t)g->open[axis];
}

void clr_rules_order_axes(const clr_rules *rules, uint32_t *axis_of)
{
    size_t count = rules->op->param_count;
    graph g = {count, clr_alloc(count * count, sizeof(bool)), clr_alloc(count, sizeof(bool)),
               clr_alloc(count, sizeof(long)), clr_alloc(count, sizeof(long))};
    for (size_t axis = 0; axis < count; axis++)
        g.bits[axis] = lround(16 * log2(fmax(rules->axes[axis].count, 1)));
    for (size_t r = 0; r < rules->count; r++)
        if (rules->list[r]->whole != rules->list[r] && rules->list[r]->cost < MAX_ORDERING_COST)
            join(&g, rules->list[r]);
    for (size_t level = 0; level < count; level++) {
        int64_t min = INT64_MAX;
        for (uint32_t axis = 0; axis < count; axis++) {
            int64_t its = g.placed[axis] ? INT64_MAX : score(&g, axis);
            if (its < min) {
                min = its;
                axis_of[level] = axis;
            }
        }
        g.placed[axis_of[level]] = true;
        for (size_t axis = 0; axis < count; axis++)
            g.open[axis] -= g.joined[axis_of[level] * count + axis];
    }
    free(g.joined);
    free(g.placed);
    free(g.open);
    free(g.bits);
}
