#include "tuner/search/state/hints.h"

#include <math.h>

void clr_hints_clear(clr_hints *hints)
{
    for (size_t source = 0; source < CLR_MAX_SOURCES; source++)
        clr_timed_points_clear(&hints->sources[source]);
}

bool clr_hints_next(clr_hints *hints, const clr_visited_set *visited, uint32_t *point)
{
    for (size_t tried = 0; tried < CLR_MAX_SOURCES; tried++) {
        size_t source = hints->turn++ % CLR_MAX_SOURCES;
        clr_timed_points *results = &hints->sources[source];
        if (!hints->cursors[source])
            clr_timed_points_sort(results);
        while (hints->cursors[source] < results->count) {
            const clr_timed_point *hint = &results->items[hints->cursors[source]++];
            if (isfinite(hint->time_ns) && clr_visited_set_may_try(visited, hint->point)) {
                for (size_t axis = 0; axis < visited->domain->axis_count; axis++)
                    point[axis] = hint->point[axis];
                return true;
            }
        }
    }
    return false;
}
