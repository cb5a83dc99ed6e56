/* A space for tests: every axis holds 1, 2, 3 and so on, and a rule may exclude points. */
#ifndef CLR_TESTS_UNIT_TUNER_SEARCH_GRID_H
#define CLR_TESTS_UNIT_TUNER_SEARCH_GRID_H

#include "tuner/search/search.h"

enum { GRID_MAX_AXES = 24, GRID_MOST_VALUES = 64 };

typedef struct grid {
    clr_domain domain;
    clr_axis axes[GRID_MAX_AXES];
    clr_value values[GRID_MOST_VALUES];
    char names[GRID_MAX_AXES][8];
    bool even_only; /* a point is valid if its indexes add up to an even number */
} grid;

/* With `even_only`, `values` must be even. */
void grid_init(grid *self, size_t axis_count, uint32_t values, bool even_only, bool indexable);

/* The point's number among all points, valid or not. */
uint64_t grid_number(const grid *self, const uint32_t *point);

/* A bowl with its bottom of 1000 ns where every index is `centre`, and coupled neighbours. */
double grid_time_ns(const grid *self, const uint32_t *point, uint32_t centre);

clr_search *grid_search(grid *self, clr_search_options options);

#endif
