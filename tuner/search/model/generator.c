#include "tuner/search/model/generator.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { PROMISING_PARENTS = 8, MAX_ATTEMPTS = 8 * CLR_LANES, MAX_REPAIRS = 3 };

static bool chance(clr_point_generator *generator, double probability)
{
    return clr_random_unit(&generator->random) < probability;
}

/* Draws a result with a heavy-tailed rank: usually one of the fastest few, but any is possible. */
static const uint32_t *fast_point(clr_point_generator *generator)
{
    double rank = 3 * (1 / (1 - clr_random_unit(&generator->random)) - 1);
    return generator->results->items[(size_t)fmod(rank, (double)generator->results->count)].point;
}

/* Changes one parameter, either to a neighbouring value or to any other. */
static void mutate(clr_point_generator *generator, uint32_t *point)
{
    const clr_features *features = generator->features;
    size_t axis = features->items[clr_random_below(&generator->random, features->count)].axis;
    const clr_axis_order *order = &features->orders[axis];
    uint32_t count = features->domain->axes[axis].count, rank = order->rank_of[point[axis]];
    if (chance(generator, 0.6))
        rank = (uint32_t)((rank + 1 + clr_random_below(&generator->random, count - 1)) % count);
    else if (rank == 0 || (rank + 1 < count && chance(generator, 0.5)))
        rank++;
    else
        rank--;
    point[axis] = order->value_at[rank];
}

/* Makes `child` by crossover or mutation of `parent`. False if no valid point came of it. */
static bool make_neighbour(clr_point_generator *generator, const uint32_t *parent, uint32_t *child)
{
    const clr_domain *domain = generator->visited->domain;
    memcpy(child, parent, domain->axis_count * sizeof *child);
    if (chance(generator, 0.15)) {
        const uint32_t *other = fast_point(generator);
        for (size_t axis = 0; axis < domain->axis_count; axis++)
            child[axis] = chance(generator, 0.5) ? other[axis] : child[axis];
    } else {
        do
            mutate(generator, child);
        while (chance(generator, 0.3));
    }
    /* Constraints tie parameters together, so that often only a second change makes it valid. */
    for (int repairs = 0; !domain->contains(domain->context, child); repairs++) {
        if (repairs == MAX_REPAIRS)
            return false;
        mutate(generator, child);
    }
    return true;
}

void clr_generate_points(clr_point_generator *generator)
{
    const clr_domain *domain = generator->visited->domain;
    const uint32_t *promising[PROMISING_PARENTS];
    size_t parents = clr_acquisition_best(generator->acquisition, promising, PROMISING_PARENTS);
    uint32_t *child = clr_alloc(domain->axis_count, sizeof *child);
    size_t offered = 0;
    for (size_t attempt = 0; attempt < MAX_ATTEMPTS && offered < CLR_LANES; attempt++) {
        bool valid;
        if (chance(generator, 0.15))
            valid = domain->sample(domain->context, &generator->random, child);
        else if (parents && chance(generator, 0.4))
            valid = make_neighbour(generator, promising[attempt % parents], child);
        else
            valid = make_neighbour(generator, fast_point(generator), child);
        if (valid && clr_visited_set_is_untried(generator->visited, child))
            offered += clr_acquisition_offer(generator->acquisition, child);
    }
    clr_acquisition_flush(generator->acquisition);
    free(child);
}
