/* Times from other shapes and devices. */
#ifndef CLR_TUNER_SEARCH_STATE_HINTS_H
#define CLR_TUNER_SEARCH_STATE_HINTS_H

#include "tuner/search/state/timed_points.h"
#include "tuner/search/state/visited_set.h"

enum { CLR_MAX_SOURCES = 32 }; /* later ones are ignored */

/* A zeroed struct is empty. */
typedef struct clr_hints {
    clr_timed_points sources[CLR_MAX_SOURCES];
    size_t cursors[CLR_MAX_SOURCES];
    size_t turn;
} clr_hints;

void clr_hints_clear(clr_hints *hints);

/* The fastest point that may be tried here, from each source in turn. False when none is left. */
bool clr_hints_next(clr_hints *hints, const clr_visited_set *visited, uint32_t *point);

#endif
