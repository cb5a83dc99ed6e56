/* The search for one shape: its space, its strategy, and the standings so far. */
#ifndef CLR_TUNE_CONTEST_H
#define CLR_TUNE_CONTEST_H

#include "tuner/search/search.h"
#include "tuner/space/space.h"
#include "tuner/tune/drift.h"
#include "tuner/tune/election.h"
#include "tuner/tune/settle.h"

typedef struct clr_contest {
    clr_target target;
    clr_space *space;
    const clr_domain *domain;
    clr_search *search;
    uint32_t *point;     /* scratch */
    size_t next_start;   /* in the spec's `start` */
    const char *stopped; /* why, once it has */
    bool electing;
    clr_election election;
    clr_drift drift;

    uint64_t counts[CLR_OUTCOME_COUNT];
    uint64_t resumed;
    uint64_t mismatches; /* failures that only a change to the spec can mend */
    double *times_ns;    /* of the variants that work */
    struct {
        json_t *params;
        char *message;
    } first_failure[CLR_OUTCOME_COUNT];
    clr_final final; /* its finalists are the leaders, the fastest first */
} clr_contest;

CLR_CHECKED clrec_status clr_contest_init(clr_contest *contest, const clr_spec *spec,
                                          const json_t *shape, const json_t *hw,
                                          clrec_error *error);
void clr_contest_clear(clr_contest *contest);

/* Enters a result in the standings and tells the strategy. `time_ns` has the drift taken out. */
CLR_CHECKED clrec_status clr_contest_score(clr_contest *contest, const json_t *params,
                                           clr_outcome outcome, double time_ns, const char *message,
                                           bool resumed, clrec_error *error);

/* Empties the standings. The strategy keeps what it knows. */
void clr_contest_forget_scores(clr_contest *contest);

/* Moves a finalist that failed after all from the variants that work to its kind of failure. */
void clr_contest_demote(clr_contest *contest, const clr_finalist *finalist);

/* Without rejected ones. */
uint64_t clr_contest_tried(const clr_contest *contest);

/* Both are 0 before the first variant that works. */
double clr_contest_best_ns(const clr_contest *contest);
/* The time that a variant must beat to become a finalist. */
double clr_contest_bar_ns(const clr_contest *contest);

#endif
