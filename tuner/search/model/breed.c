#include "tuner/search/model/breed.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

enum { PROMISING_PARENTS = 8, MAX_ATTEMPTS = 8 * CLR_LANES, MAX_REPAIRS = 3 };

static bool chance(clr_breeder *breeder, double probability)
{
    return clr_random_unit(&breeder->random) < probability;
}

/* Mostly one of the first few, but any can be drawn. */
static const uint32_t *fast_point(clr_breeder *breeder)
{
    double rank = 3 * (1 / (1 - clr_random_unit(&breeder->random)) - 1);
    return breeder->results->items[(size_t)fmod(rank, (double)breeder->results->count)].point;
}

/* Gives one axis that varies a neighbouring value, or any other. */
static void mutate(clr_breeder *breeder, uint32_t *point)
{
    const clr_features *features = breeder->features;
    size_t axis = features->items[clr_random_below(&breeder->random, features->count)].axis;
    const clr_axis_order *order = &features->orders[axis];
    uint32_t count = features->domain->axes[axis].count, rank = order->rank_of[point[axis]];
    if (chance(breeder, 0.6))
        rank = (uint32_t)((rank + 1 + clr_random_below(&breeder->random, count - 1)) % count);
    else if (rank == 0 || (rank + 1 < count && chance(breeder, 0.5)))
        rank++;
    else
        rank--;
    point[axis] = order->value_at[rank];
}

/* False if the relative is not valid. */
static bool make_relative(clr_breeder *breeder, const uint32_t *parent, uint32_t *child)
{
    const clr_domain *domain = breeder->visited->domain;
    memcpy(child, parent, domain->axis_count * sizeof *child);
    if (chance(breeder, 0.15)) {
        const uint32_t *other = fast_point(breeder);
        for (size_t axis = 0; axis < domain->axis_count; axis++)
            child[axis] = chance(breeder, 0.5) ? other[axis] : child[axis];
    } else {
        do
            mutate(breeder, child);
        while (chance(breeder, 0.3));
    }
    /* Constraints tie parameters together, so that often only a second change makes it valid. */
    for (int repairs = 0; !domain->contains(domain->context, child); repairs++) {
        if (repairs == MAX_REPAIRS)
            return false;
        mutate(breeder, child);
    }
    return true;
}

void clr_breed(clr_breeder *breeder)
{
    const clr_domain *domain = breeder->visited->domain;
    const uint32_t *promising[PROMISING_PARENTS];
    size_t parents = clr_shortlist_best(breeder->shortlist, promising, PROMISING_PARENTS);
    uint32_t *child = clr_alloc(domain->axis_count, sizeof *child);
    size_t offered = 0;
    for (size_t attempt = 0; attempt < MAX_ATTEMPTS && offered < CLR_LANES; attempt++) {
        bool valid;
        if (chance(breeder, 0.15))
            valid = domain->sample(domain->context, &breeder->random, child);
        else if (parents && chance(breeder, 0.4))
            valid = make_relative(breeder, promising[attempt % parents], child);
        else
            valid = make_relative(breeder, fast_point(breeder), child);
        if (valid && clr_visited_set_is_open(breeder->visited, child))
            offered += clr_shortlist_offer(breeder->shortlist, child);
    }
    clr_shortlist_flush(breeder->shortlist);
    free(child);
}
