/* A way to choose points. search.c keeps the budget and the ledger, and lists the strategies. */
#ifndef CLR_TUNER_SEARCH_STRATEGY_H
#define CLR_TUNER_SEARCH_STRATEGY_H

#include "tuner/search/state/hints.h"
#include "tuner/search/state/visited_set.h"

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

/* The table of strategies. X(name) stands for clr_strategy_name, which name.c defines. */
#define CLR_EACH_STRATEGY(X) X(exhaustive) X(random) X(model)

#define CLR_DECLARE_STRATEGY(name) extern const clr_strategy clr_strategy_##name;
CLR_EACH_STRATEGY(CLR_DECLARE_STRATEGY)

/* What "auto" stands for. */
const clr_strategy *clr_strategy_auto(const clr_visited_set *visited);

#endif
