/* The "auto" strategy: exhaustive search if the space fits the budget, else the model. */
#include "tuner/search/strategy.h"

#include <math.h>

/*
 * Without a budget, a space fits if the model would try about as many points before it converged.
 */
enum { MIN_AFFORDABLE = 100, AFFORDABLE_PER_BUILDER = 25, MAX_AFFORDABLE = 400 };

const clr_strategy *clr_strategy_auto(const clr_visited_set *visited)
{
    const clr_search_options *options = &visited->options;
    double affordable = (double)options->budget;
    if (!options->budget) {
        affordable = (double)options->parallel * AFFORDABLE_PER_BUILDER;
        affordable = fmin(fmax(affordable, MIN_AFFORDABLE), MAX_AFFORDABLE);
    }
    bool fits = visited->domain->valid / options->shard_count <= affordable;
    return fits ? &clr_strategy_exhaustive : &clr_strategy_model;
}
