/* The "random" strategy: no repeats, in an order that no result, hint or interruption changes. */
#include "support/base/alloc.h"
#include "tuner/search/shuffle.h"
#include "tuner/search/strategy.h"

#include <stdlib.h>

static void *create(const clr_visited_set *visited, clr_hints *hints)
{
    (void)hints;
    clr_shuffle *shuffle = clr_alloc(1, sizeof *shuffle);
    clr_shuffle_init(shuffle, visited);
    return shuffle;
}

static bool next(void *state, uint32_t *point)
{
    return clr_shuffle_next(state, point);
}

const clr_strategy clr_strategy_random = {
    .name = "random", .create = create, .destroy = free, .next = next};
