/* Numbers the points of a finished set, to look them up and to draw them in a few steps each. */
#ifndef CLR_TUNER_SPACE_INDEX_H
#define CLR_TUNER_SPACE_INDEX_H

#include "tuner/space/diagram.h"

typedef struct clr_set_index {
    const clr_diagram *diagram;
    const uint32_t *axis_of; /* by level: here a point lists its values by axis */
    clr_set root;
    uint64_t count; /* 0 if it is too large to number */
    /* For each edge, the points under its elder siblings: whole numbers if there is a count. */
    union clr_point_count {
        uint64_t whole;
        double real;
    } * before;
    uint64_t *counts; /* by node, if there is a count */
} clr_set_index;

/* Frees the diagram's other sets. It must not change afterwards. */
void clr_set_index_init(clr_set_index *index, clr_diagram *diagram, const uint32_t *axis_of,
                        clr_set root);
void clr_set_index_free(clr_set_index *index);

bool clr_set_index_contains(const clr_set_index *index, const uint32_t *point);
void clr_set_index_at(const clr_set_index *index, uint64_t number, uint32_t *point);

/* Uniformly, from a set that is not empty. */
void clr_set_index_draw(const clr_set_index *index, clr_random *random, uint32_t *point);

#endif
