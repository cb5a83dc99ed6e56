/* Keeps a Gaussian process of bounded size, and its forecast, in step with a search's results. */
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
    /* Proposals for each forecast. It grows with the pool, so that the work a second does not. */
    size_t stride;
    bool stale; /* some point is not among the rows */
    struct {
        uint64_t key;
        double time_ns; /* NaN while pending */
        double prior;
    } rows[CLR_MAX_ROWS];
} clr_surrogate;

void clr_surrogate_init(clr_surrogate *surrogate, const clr_domain *domain, uint32_t parallel);
void clr_surrogate_clear(clr_surrogate *surrogate);

void clr_surrogate_start(clr_surrogate *surrogate, const uint32_t *point);
void clr_surrogate_finish(clr_surrogate *surrogate, const uint32_t *point, double time_ns);

/* Brings the forecast up to date and sorts the results. True if the process was rebuilt. */
bool clr_surrogate_update(clr_surrogate *surrogate);

#endif
