#include "tuner/search/hints.h"

#include <math.h>

void clr_hints_clear(clr_hints *hints)
{
    for (size_t source = 0; source < CLR_MOST_SOURCES; source++)
        clr_results_clear(&hints->sources[source]);
}

bool clr_hints_next(clr_hints *hints, const clr_ledger *ledger, uint32_t *point)
{
    for (size_t tried = 0; tried < CLR_MOST_SOURCES; tried++) {
        size_t source = hints->turn++ % CLR_MOST_SOURCES;
        clr_results *results = &hints->sources[source];
        if (!hints->cursors[source])
            clr_results_sort(results);
        while (hints->cursors[source] < results->count) {
            const clr_result *hint = &results->items[hints->cursors[source]++];
            if (isfinite(hint->time_ns) && clr_ledger_may_try(ledger, hint->point)) {
                for (size_t axis = 0; axis < ledger->domain->axis_count; axis++)
                    point[axis] = hint->point[axis];
                return true;
            }
        }
    }
    return false;
}
