/*
 * Keeps the Gaussian process and its posterior in step with a search's results. The model strategy
 * reports each point that starts or finishes, and calls clr_surrogate_update before it scores
 * points.
 *
 * The process models the normal quantile of a point's rank among the times so far, with failures
 * tied for last. Its hyperparameters are fitted again whenever the results have grown by a fifth. A
 * long search is modelled by a bounded subset, half the fastest results and half an even sample of
 * the rest, so the cost of a proposal stops growing.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_SURROGATE_H
#define CLR_TUNER_SEARCH_MODEL_SURROGATE_H

#include "tuner/search/model/acquisition.h"

typedef struct clr_surrogate {
    clr_features features;
    clr_prior prior;
    clr_gaussian process;
    clr_posterior posterior;
    clr_timed_points results;
    clr_timed_points pending; /* oldest first */
    uint64_t finished, finished_at_fit;
    /* Proposals for each update. It grows with the pool, which bounds the updates a second. */
    size_t stride;
    bool stale; /* the rows lack some point, so the next update rebuilds them */
    struct {
        uint64_t key;
        double time_ns; /* NaN while pending */
        clr_by_part prior;
    } rows[CLR_MAX_ROWS];
} clr_surrogate;

void clr_surrogate_init(clr_surrogate *surrogate, const clr_domain *domain, uint32_t parallel);
void clr_surrogate_clear(clr_surrogate *surrogate);

/* Builds the prior. Call it once, before the first update. */
void clr_surrogate_take_hints(clr_surrogate *surrogate, const clr_hints *hints);

void clr_surrogate_start(clr_surrogate *surrogate, const uint32_t *point);
void clr_surrogate_finish(clr_surrogate *surrogate, const uint32_t *point, double time_ns);

/* Brings the posterior up to date and sorts the results. True if the process was rebuilt. */
bool clr_surrogate_update(clr_surrogate *surrogate);

#endif
