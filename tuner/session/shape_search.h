/* The search for one shape: its space, its strategy, and the standings so far. */
#ifndef CLR_TUNER_SESSION_SHAPE_SEARCH_H
#define CLR_TUNER_SESSION_SHAPE_SEARCH_H

#include "tuner/search/search.h"
#include "tuner/session/consensus.h"
#include "tuner/session/drift.h"
#include "tuner/session/finalize.h"
#include "tuner/space/space.h"

typedef struct clr_shape_search {
    clr_problem problem;
    clr_space *space;
    const clr_domain *domain;
    clr_search *search;
    uint32_t *point;     /* scratch */
    size_t next_start;   /* in the spec's `start` */
    const char *stopped; /* why, once it has */
    bool seeking_consensus;
    clr_consensus consensus;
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
} clr_shape_search;

CLR_CHECKED clrec_status clr_shape_search_init(clr_shape_search *shape_search, const clr_spec *spec,
                                               const json_t *shape, const json_t *hw,
                                               clrec_error *error);
void clr_shape_search_clear(clr_shape_search *shape_search);

/* Enters a result in the standings and tells the strategy. `time_ns` has the drift taken out. */
CLR_CHECKED clrec_status clr_shape_search_score(clr_shape_search *shape_search,
                                                const json_t *params, clr_outcome outcome,
                                                double time_ns, const char *message, bool resumed,
                                                clrec_error *error);

/* Empties the standings. The strategy keeps what it knows. */
void clr_shape_search_forget_scores(clr_shape_search *shape_search);

/* Moves a finalist that failed after all from the variants that work to its kind of failure. */
void clr_shape_search_demote(clr_shape_search *shape_search, const clr_finalist *finalist);

/* Without rejected ones. */
uint64_t clr_shape_search_tried(const clr_shape_search *shape_search);

/* Both are 0 before the first variant that works. */
double clr_shape_search_best_ns(const clr_shape_search *shape_search);
/* The time that a variant must beat to become a finalist. */
double clr_shape_search_cutoff_ns(const clr_shape_search *shape_search);

#endif
