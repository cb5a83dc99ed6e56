/*
 * The most promising points not yet tried. Their covariances with the process's rows are kept, so
 * that a new row costs each of them linear work, not quadratic.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_ACQUISITION_H
#define CLR_TUNER_SEARCH_MODEL_ACQUISITION_H

#include "tuner/search/model/gaussian.h"
#include "tuner/search/model/prior.h"

/* What turns covariances into a forecast. Lower scores are better. */
typedef struct clr_posterior {
    const clr_gaussian *process;
    const clr_prior *prior;
    double prior_scale;            /* in the prior */
    double whitened[CLR_MAX_ROWS]; /* the rows' scores, less the trusted prior */
    double score_to_beat;
} clr_posterior;

typedef struct clr_acquisition clr_acquisition;

/* The forecast must outlive the list. */
clr_acquisition *clr_acquisition_create(const clr_posterior *posterior);
void clr_acquisition_destroy(clr_acquisition *list);

/* Rates every point anew. `rebuilt` says that the process changed by more than added rows. */
void clr_acquisition_update(clr_acquisition *list, bool rebuilt);

/* Queues a point, unless it is listed or queued. A full block is rated at once. */
bool clr_acquisition_offer(clr_acquisition *list, const uint32_t *point);

/* Rates the queued points, which displace less promising ones. */
void clr_acquisition_flush(clr_acquisition *list);
void clr_acquisition_remove(clr_acquisition *list, const uint32_t *point);

/* Up to `most` points by falling expected improvement. They are valid until the list changes. */
size_t clr_acquisition_best(const clr_acquisition *list, const uint32_t **points, size_t max);

#endif
