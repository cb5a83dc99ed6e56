/*
 * Chooses which point of a space to try next. A tuning session (tuner/session) and the replay of a
 * table (tuner/replay) both drive it by ask and tell: ask for a point, measure it, tell the time.
 * Many points may be pending at once, and their results may come in any order.
 *
 * Whatever the strategy, no point is handed out twice, none is invalid or another shard's, and the
 * budget is never exceeded. The same seed and the same sequence of calls give the same points. With
 * parallel builds the order of results varies, and so may a guided search.
 */
#ifndef CLR_TUNER_SEARCH_SEARCH_H
#define CLR_TUNER_SEARCH_SEARCH_H

#include "tuner/search/state/options.h"
#include "tuner/search/strategy.h"
#include "tuner/space/domain.h"

typedef struct clr_search clr_search;

/* The choices of --strategy, as one string: "auto|exhaustive|...". */
#define CLR_STRATEGY_CHOICE(name) "|" #name
#define CLR_SEARCH_STRATEGIES "auto" CLR_EACH_STRATEGY(CLR_STRATEGY_CHOICE)

/* The domain must outlive the search. An unknown strategy or shard is CLREC_BAD_INPUT. */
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

/* Proposes a point. Several may be pending, and the answer is never DONE while any is. */
clr_proposal clr_search_ask(clr_search *search, uint32_t *point);

/*
 * Makes a point of the caller's choice pending. False if it is invalid, another shard's, already
 * pending or told, or if the budget is spent.
 */
bool clr_search_claim(clr_search *search, const uint32_t *point);

/*
 * Says that this many claimed points are cheap near copies of others. They bring "converged" no
 * nearer, and do not replace the varied points that a model begins with.
 */
void clr_search_allow_more(clr_search *search, uint64_t trials);

/* Told in place of a time. A rejected point broke a device limit, and costs no budget. */
#define CLR_SEARCH_FAILED (-1.0)
#define CLR_SEARCH_REJECTED (-2.0)

/*
 * Reports the result of a pending point, or of any valid one from an earlier run. Only a point's
 * first result counts. The strategy learns from another shard's point, but it costs no budget.
 */
void clr_search_tell(clr_search *search, const uint32_t *point, double time_ns);

/*
 * A warm start: the point's time on another shape or device, which `source` numbers from 0. Times
 * compare only within a source. The point need not be valid here. Give these before asking.
 */
void clr_search_hint(clr_search *search, uint32_t source, const uint32_t *point, double time_ns);

/* How unlike this search the source is, from 0, which is the default. Nearer ones count more. */
void clr_search_set_distance(clr_search *search, uint32_t source, double distance);

/* Whether the strategy began with a hinted point. False before the first proposal. */
bool clr_search_follows_hints(const clr_search *search);

/*
 * Why the search has ended, or NULL while there is more to try:
 * - "exhausted": every valid point was tried.
 * - "budget": the budget is spent. Resumed trials count, and rejected ones do not.
 * - "converged": the best time has stopped improving, and no budget or time limit was given.
 * - "rejected": a large space gave nothing but rejected points for a long time.
 */
const char *clr_search_stop_reason(const clr_search *search);

/* How many trials it expects to make in all, or 0 if it cannot know. */
uint64_t clr_search_planned(const clr_search *search);

#endif
