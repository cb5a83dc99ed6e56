/*
 * The times that points had on other shapes and devices, for a warm start. clr_search_hint fills
 * this before the first proposal. Strategies try each source's fastest points first, and the model
 * builds its prior from all of them.
 *
 * A source is one earlier search. Times compare only within a source, and a hinted point need not
 * be valid here.
 */
#ifndef CLR_TUNER_SEARCH_STATE_HINTS_H
#define CLR_TUNER_SEARCH_STATE_HINTS_H

#include "tuner/search/state/timed_points.h"
#include "tuner/search/state/visited_set.h"

enum { CLR_MAX_SOURCES = 32 }; /* further sources are ignored */

/* A zeroed struct is empty. */
typedef struct clr_hints {
    clr_timed_points sources[CLR_MAX_SOURCES];
    size_t cursors[CLR_MAX_SOURCES];
    size_t turn;
} clr_hints;

void clr_hints_clear(clr_hints *hints);

/* Gives the next source's fastest point that may be tried here. False when none is left. */
bool clr_hints_next(clr_hints *hints, const clr_visited_set *visited, uint32_t *point);

#endif
