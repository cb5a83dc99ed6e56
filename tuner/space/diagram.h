/*
 * Sets of points as a reduced multi-valued decision diagram. constraint_filter.c builds the set of
 * valid points in one, and index.c numbers them.
 *
 * A node tests one *level*, which is an axis, and has an edge for each value that leads to some
 * point. A level that a path skips takes any value. Equal sets are always one node, so independent
 * groups of axes cost the sum of their sizes and not the product.
 *
 * Work and memory are bounded. Once either runs out, `exhausted` is set and every result is
 * meaningless until clr_diagram_compact clears it.
 */
#ifndef CLR_TUNER_SPACE_DIAGRAM_H
#define CLR_TUNER_SPACE_DIAGRAM_H

#include "tuner/space/memo.h"

/* A set is the index of its node. The empty set and the set of all points are the two leaves. */
typedef uint32_t clr_set;
enum { CLR_SET_EMPTY, CLR_SET_ALL };

typedef struct clr_edge {
    uint32_t value;
    clr_set child;
} clr_edge;

typedef struct clr_set_node {
    uint32_t level; /* level_count for the two leaves */
    uint32_t first_edge, edge_count;
    clr_set next;  /* an older node with the same content key, or CLR_SET_EMPTY */
    double points; /* how many, over this level and those below */
} clr_set_node;

typedef struct clr_diagram {
    const uint32_t *widths; /* the number of values at each level */
    uint32_t level_count;
    /* Steps of work left. Running out of them, or of room for nodes, sets `exhausted`. */
    int64_t budget;
    bool exhausted;

    clr_set_node *nodes; /* children come before their parents */
    clr_edge *edges;     /* each node's are in order of value */
    uint32_t node_count, edge_count;
    size_t node_capacity, edge_capacity;
    clr_edge **new_edges; /* for each level, room for the edges of the node being made */
    clr_map by_content;   /* from a content key to the newest node that has it */
    clr_memo memo;        /* the results of operations on sets */
} clr_diagram;

/* `widths` must outlive the diagram. */
void clr_diagram_init(clr_diagram *diagram, const uint32_t *widths, uint32_t level_count);
void clr_diagram_free(clr_diagram *diagram);

/* Takes from the budget. False if the diagram is exhausted. */
static inline bool clr_diagram_spend(clr_diagram *diagram, uint64_t steps)
{
    diagram->budget -= (int64_t)steps;
    diagram->exhausted |= diagram->budget < 0;
    return !diagram->exhausted;
}

/*
 * Returns the set whose node has the first `count` of new_edges[level]. They must be in order of
 * value, and none may lead to the empty set.
 */
clr_set clr_diagram_make(clr_diagram *diagram, uint32_t level, uint32_t count);

/* Frees every set but these, which are renumbered in place, and clears `exhausted`. */
void clr_diagram_compact(clr_diagram *diagram, clr_set *sets, size_t count);

/* Whether the diagram has grown enough for clr_diagram_compact to be worth its time. */
bool clr_diagram_needs_compacting(const clr_diagram *diagram);

clr_set clr_set_intersect(clr_diagram *diagram, clr_set a, clr_set b);
clr_set clr_set_unite(clr_diagram *diagram, clr_set a, clr_set b);

/* The points that agree with one of the set's on the levels marked in `kept`. */
clr_set clr_set_project(clr_diagram *diagram, clr_set set, const bool *kept);

/* The number of points, over the levels from `level`, which is not below the set's own. */
double clr_set_points(const clr_diagram *diagram, clr_set set, uint32_t level);

static inline const clr_edge *clr_set_edges(const clr_diagram *diagram, clr_set set)
{
    return diagram->edges + diagram->nodes[set].first_edge;
}

#endif
