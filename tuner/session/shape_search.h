/*
 * The search at one shape: its space, its strategy, the counts of outcomes, and the fastest
 * variants so far. A tuning has one for each shape. It only keeps score and never talks to a
 * worker, so new and resumed results enter it the same way.
 *
 * It points into itself, and must not be moved once it is initialised.
 */
#ifndef CLR_TUNER_SESSION_SHAPE_SEARCH_H
#define CLR_TUNER_SESSION_SHAPE_SEARCH_H

#include "records/base/map.h"
#include "tuner/search/search.h"
#include "tuner/session/consensus.h"
#include "tuner/session/drift.h"
#include "tuner/session/final_round.h"
#include "tuner/space/space.h"

typedef struct clr_shape_search {
    clr_problem problem;
    clr_space *space;
    const clr_domain *domain;
    clr_search *search;
    uint32_t *point;   /* scratch */
    size_t next_start; /* the next entry of the spec's `start` list to try */
    json_t *retries;   /* the parameters of earlier failures that get another try, or NULL */
    size_t next_retry;
    json_t *favourite;   /* a new search's first `start` variant or hint, until it has a result */
    bool has_worked;     /* some variant did, in an earlier run */
    const char *stopped; /* why the search stopped, or NULL while it runs */
    bool seeking_consensus;
    clr_consensus consensus;
    clr_drift drift;

    /* For siblings.c. */
    bool *axis_was_free;
    uint64_t axis_test_rounds;
    json_t *parents;      /* a code's id to [params, time_ns], or NULL */
    clr_map code_best_ns; /* a code's id to its best time, if that was ever close to the best */
    uint64_t siblings_tried;

    uint64_t counts[CLR_OUTCOME_COUNT];
    uint64_t resumed;
    uint64_t mismatches;     /* failures that only a change to the spec can mend */
    double shortest_long_ns; /* of the launches that were over --max-launch-ms; 0 for none */
    double *times_ns;        /* of the variants that work */
    struct {
        json_t *params;
        char *message;
    } first_failure[CLR_OUTCOME_COUNT];
    clr_final_round final; /* the fastest variants so far, the fastest first */
} clr_shape_search;

CLR_CHECKED clrec_status clr_shape_search_init(clr_shape_search *shape_search, const clr_spec *spec,
                                               const json_t *shape, const json_t *hw,
                                               clrec_error *error);
void clr_shape_search_clear(clr_shape_search *shape_search);

/* Counts and ranks a result, and tells the strategy. `time_ns` is corrected for drift. For a
 * launch that is too long, it is that launch's time if known. */
CLR_CHECKED clrec_status clr_shape_search_score(clr_shape_search *shape_search,
                                                const json_t *params, clr_outcome outcome,
                                                clr_cause cause, double time_ns,
                                                const char *message, bool resumed,
                                                clrec_error *error);

/*
 * Call it before scoring a variant that works. If the variant spills, the strategy is told a worse
 * time, and so looks elsewhere first. The variant still competes with its true time.
 */
void clr_shape_search_avoid_spill(clr_shape_search *shape_search, const json_t *params,
                                  const json_t *resources, double time_ns);

/* Clears the counts and the finalists. The strategy keeps what it knows. */
void clr_shape_search_forget_scores(clr_shape_search *shape_search);

/* Recounts a finalist that failed its final check as that kind of failure. */
void clr_shape_search_demote(clr_shape_search *shape_search, const clr_finalist *finalist);

/* The number of trials, resumed ones included and rejected ones not. */
uint64_t clr_shape_search_tried(const clr_shape_search *shape_search);

/* The best time so far. This and the cutoff are 0 until a variant works. */
double clr_shape_search_best_ns(const clr_shape_search *shape_search);
/* The time that a variant must beat to become a finalist. */
double clr_shape_search_cutoff_ns(const clr_shape_search *shape_search);

#endif
