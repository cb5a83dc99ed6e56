/*
 * The interface of a search strategy, and the table of strategies. search.c calls a strategy for
 * each new point, and keeps the budget, the shards and the visited set on its behalf.
 *
 * To add one, define a clr_strategy in a new file in this folder and list it in CLR_EACH_STRATEGY.
 * --strategy and the contract test (contract_test.c) both read that table.
 */
#ifndef CLR_TUNER_SEARCH_STRATEGY_H
#define CLR_TUNER_SEARCH_STRATEGY_H

#include "tuner/search/state/hints.h"
#include "tuner/search/state/visited_set.h"

typedef struct clr_strategy {
    const char *name;
    /*
     * Returns the strategy's state, which `visited` and `hints` outlive. The hints are complete by
     * the first call of `next`.
     */
    void *(*create)(const clr_visited_set *visited, clr_hints *hints);
    void (*destroy)(void *state);
    /* Proposes a point for which clr_visited_set_may_try holds. False when none is left. */
    bool (*next)(void *state, uint32_t *point);

    /* Optional. Called when a point becomes pending, also if the search's caller chose it. */
    void (*started)(void *state, const uint32_t *point);
    /* Optional. Called once for each result. A failed or rejected point has an infinite time. */
    void (*finished)(void *state, const uint32_t *point, double time_ns);
    /* Whether a search with no budget or time limit may end once the best time stops improving. */
    bool converges;
} clr_strategy;

/* The table of strategies. X(name) stands for clr_strategy_name, which name.c defines. */
#define CLR_EACH_STRATEGY(X) X(exhaustive) X(random) X(model)

#define CLR_DECLARE_STRATEGY(name) extern const clr_strategy clr_strategy_##name;
CLR_EACH_STRATEGY(CLR_DECLARE_STRATEGY)

/* The strategy that "auto" picks for this space and budget. */
const clr_strategy *clr_strategy_auto(const clr_visited_set *visited);

#endif
