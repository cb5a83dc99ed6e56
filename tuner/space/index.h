/*
 * Numbers the points of a finished set, so that a point can be tested, found by its number or drawn
 * uniformly in one walk down the diagram. space.c implements its clr_domain with this.
 *
 * Here a point lists its values by axis, not by level. A set of 2^63 points or more cannot be
 * numbered, but can still be tested and drawn from.
 */
#ifndef CLR_TUNER_SPACE_INDEX_H
#define CLR_TUNER_SPACE_INDEX_H

#include "tuner/space/diagram.h"

typedef struct clr_set_index {
    const clr_diagram *diagram;
    const uint32_t *axis_of; /* the axis at each level */
    clr_set root;
    uint64_t count; /* 0 if it is too large to number */
    /* For each edge, the points under its node's earlier edges: `whole` if there is a count. */
    union clr_point_count {
        uint64_t whole;
        double real;
    } * before;
    uint64_t *counts; /* by node, if there is a count */
} clr_set_index;

/* Frees the diagram's other sets. The diagram must not change afterwards. */
void clr_set_index_init(clr_set_index *index, clr_diagram *diagram, const uint32_t *axis_of,
                        clr_set root);
void clr_set_index_free(clr_set_index *index);

bool clr_set_index_contains(const clr_set_index *index, const uint32_t *point);

/* Gives the point with this number, which must be under `count`. */
void clr_set_index_at(const clr_set_index *index, uint64_t number, uint32_t *point);

/* Draws a point uniformly. The set must not be empty. */
void clr_set_index_draw(const clr_set_index *index, clr_random *random, uint32_t *point);

#endif
