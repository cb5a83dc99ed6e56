/*
 * The times that points had on other shapes and devices, for a warm start. clr_search_hint fills
 * this before the first proposal. Strategies try the points that it recommends first, and the model
 * builds its prior from them.
 *
 * A source is one earlier search. Times compare only within a source, and a hinted point need not
 * be valid here. A point is recommended by how fast it was in all sources together. Near sources
 * count more. A source counts less once its fast points have had their turn, so that one misleading
 * source cannot take every trial.
 */
#ifndef CLR_TUNER_SEARCH_STATE_HINTS_H
#define CLR_TUNER_SEARCH_STATE_HINTS_H

#include "tuner/search/state/timed_points.h"
#include "tuner/search/state/visited_set.h"

enum { CLR_MAX_SOURCES = 40 }; /* further sources are ignored */

typedef struct clr_hint_source {
    clr_timed_points points;
    double distance;  /* each 1 more leaves it about a third of its weight */
    double attention; /* falls from 1 as its fast points are recommended */
} clr_hint_source;

/* A zeroed struct is empty. */
typedef struct clr_hints {
    clr_hint_source sources[CLR_MAX_SOURCES];
    bool is_ranked;
    struct clr_hinted_point *leaders; /* the fastest valid points of each source */
    size_t leader_count;
    clr_map leader_of_key; /* to 1 + the index */
} clr_hints;

void clr_hints_clear(clr_hints *hints);

/* How much a source counts by its distance alone: 1 for the nearest, and 0 for an empty one. */
double clr_hints_nearness(const clr_hints *hints, size_t source);

/* Gives the most promising point that may be tried and was not given before. False if none. */
bool clr_hints_next(clr_hints *hints, const clr_visited_set *visited, uint32_t *point);

#endif
