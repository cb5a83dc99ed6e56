/*
 * The 512 untried points with the highest expected improvement found so far. The generator offers
 * points, and the model strategy proposes the best one.
 *
 * Each point's whitened covariances with the process's rows are kept, so a new row costs it linear
 * and not quadratic work. They go stale when the process changes: call clr_acquisition_update
 * before offering more points.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_ACQUISITION_H
#define CLR_TUNER_SEARCH_MODEL_ACQUISITION_H

#include "tuner/search/model/gaussian.h"
#include "tuner/search/model/prior.h"

/* What is needed to predict a point's score from its covariances. Lower scores are better. */
typedef struct clr_posterior {
    const clr_gaussian *process;
    const clr_prior *prior;
    clr_by_part prior_weights;
    double whitened[CLR_MAX_ROWS]; /* the rows' scores less the weighted prior, whitened */
    double score_to_beat;
} clr_posterior;

typedef struct clr_acquisition clr_acquisition;

/* The posterior must outlive the list. */
clr_acquisition *clr_acquisition_create(const clr_posterior *posterior);
void clr_acquisition_destroy(clr_acquisition *list);

/* Scores every point again. `rebuilt` says that the process changed by more than added rows. */
void clr_acquisition_update(clr_acquisition *list, bool rebuilt);

/* Queues a point for scoring. False if it is listed or queued already. A full queue is flushed. */
bool clr_acquisition_offer(clr_acquisition *list, const uint32_t *point);

/* Scores the queued points. Each replaces the list's worst point if it is better. */
void clr_acquisition_flush(clr_acquisition *list);
void clr_acquisition_remove(clr_acquisition *list, const uint32_t *point);

/* Gives up to `max` points, best first, and returns how many. They last until the list changes. */
size_t clr_acquisition_best(const clr_acquisition *list, const uint32_t **points, size_t max);

#endif
