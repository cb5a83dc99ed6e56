/* Choosing what to try next. The same code serves a device and a table of recorded times. */
#ifndef CLR_TUNER_SEARCH_SEARCH_H
#define CLR_TUNER_SEARCH_SEARCH_H

#include "tuner/search/state/options.h"
#include "tuner/search/strategy.h"
#include "tuner/space/domain.h"

typedef struct clr_search clr_search;

/* For a command's --strategy. */
#define CLR_STRATEGY_CHOICE(name) "|" #name
#define CLR_SEARCH_STRATEGIES "auto" CLR_EACH_STRATEGY(CLR_STRATEGY_CHOICE)

/* The domain must outlive the search. */
CLR_CHECKED clrec_status clr_search_create(const clr_domain *domain,
                                           const clr_search_options *options, clr_search **search,
                                           clrec_error *error);
void clr_search_destroy(clr_search *search);

/* The strategy in use, with "auto" decided. */
const char *clr_search_strategy(const clr_search *search);

typedef enum clr_proposal {
    CLR_SEARCH_TRY,  /* `point` is new, valid and now pending */
    CLR_SEARCH_WAIT, /* ask again after telling of a pending point */
    CLR_SEARCH_DONE  /* clr_search_stop_reason says why */
} clr_proposal;

/* May be called again and again with points still pending. Never DONE while any is. */
clr_proposal clr_search_ask(clr_search *search, uint32_t *point);

/*
 * Makes a point of the caller's choice pending. False if it is invalid, another shard's, already
 * pending or told, or if the budget is spent.
 */
bool clr_search_claim(clr_search *search, const uint32_t *point);

/* In place of a time. A rejected point costs no budget. */
#define CLR_SEARCH_FAILED (-1.0)
#define CLR_SEARCH_REJECTED (-2.0)

/*
 * The result for a pending point, or for any valid one that was tried earlier. Only a point's first
 * result counts. Another shard's point is learnt from, but costs no budget.
 */
void clr_search_tell(clr_search *search, const uint32_t *point, double time_ns);

/*
 * A warm start: the point's time on another shape or device, which `source` numbers from 0. Times
 * compare only within a source. The point need not be valid here. Give these before asking.
 */
void clr_search_hint(clr_search *search, uint32_t source, const uint32_t *point, double time_ns);

/*
 * "exhausted", "budget", "converged" or "rejected" (a large space gave nothing but rejected points
 * for a long time); NULL while there is more to try.
 */
const char *clr_search_stop_reason(const clr_search *search);

/* How many trials it expects to make in all, or 0 if it cannot know. */
uint64_t clr_search_planned(const clr_search *search);

#endif
