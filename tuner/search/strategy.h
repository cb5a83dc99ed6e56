/* A way to choose points. search.c keeps the budget and the ledger, and lists the strategies. */
#ifndef CLR_TUNER_SEARCH_STRATEGY_H
#define CLR_TUNER_SEARCH_STRATEGY_H

#include "tuner/search/hints.h"
#include "tuner/search/visited_set.h"

typedef struct clr_strategy {
    const char *name;
    /* Both outlive the state. The hints are complete by the first call of `next`. */
    void *(*create)(const clr_visited_set *visited, clr_hints *hints);
    void (*destroy)(void *state);
    /* A valid, open point. False when none is left. */
    bool (*next)(void *state, uint32_t *point);

    /* The rest may be NULL. */
    void (*started)(void *state, const uint32_t *point);
    /* Once for each point. A failed or rejected one takes an infinite time. */
    void (*finished)(void *state, const uint32_t *point, double time_ns);
    /* Whether, with no limit given, the search may end when gains have dried up. */
    bool converges;
} clr_strategy;

extern const clr_strategy clr_strategy_exhaustive;
extern const clr_strategy clr_strategy_random;
extern const clr_strategy clr_strategy_model;

/* What "auto" stands for. */
const clr_strategy *clr_strategy_auto(const clr_visited_set *visited);

#endif
