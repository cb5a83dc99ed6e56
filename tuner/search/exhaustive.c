/*
 * The "exhaustive" strategy: first the winners on other shapes and devices, then every other point
 * in random order. A run that is cut short has then seen a fair sample, and an early good time lets
 * slow variants be cut off sooner.
 */
#include "support/base/alloc.h"
#include "tuner/search/shuffle.h"
#include "tuner/search/strategy.h"

#include <stdlib.h>

enum { HINTS_FIRST = 8 };

typedef struct exhaustive {
    clr_shuffle shuffle;
    clr_hints *hints;
    size_t asked;
} exhaustive;

static void *create(const clr_visited_set *visited, clr_hints *hints)
{
    exhaustive *self = clr_alloc(1, sizeof *self);
    clr_shuffle_init(&self->shuffle, visited);
    self->hints = hints;
    return self;
}

static bool next(void *state, uint32_t *point)
{
    exhaustive *self = state;
    if (self->asked++ < HINTS_FIRST && clr_hints_next(self->hints, self->shuffle.visited, point))
        return true;
    return clr_shuffle_next(&self->shuffle, point);
}

const clr_strategy clr_strategy_exhaustive = {
    .name = "exhaustive", .create = create, .destroy = free, .next = next};
