/*
 * The most promising points not yet tried. Their covariances with the process's rows are kept, so
 * that a new row costs each of them linear work, not quadratic.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_SHORTLIST_H
#define CLR_TUNER_SEARCH_MODEL_SHORTLIST_H

#include "tuner/search/model/gaussian.h"
#include "tuner/search/model/prior.h"

/* What turns covariances into a forecast. Lower scores are better. */
typedef struct clr_forecast {
    const clr_gaussian *process;
    const clr_prior *prior;
    double trust;                  /* in the prior */
    double whitened[CLR_MAX_ROWS]; /* the rows' scores, less the trusted prior */
    double score_to_beat;
} clr_forecast;

typedef struct clr_shortlist clr_shortlist;

/* The forecast must outlive the list. */
clr_shortlist *clr_shortlist_create(const clr_forecast *forecast);
void clr_shortlist_destroy(clr_shortlist *list);

/* Rates every point anew. `rebuilt` says that the process changed by more than added rows. */
void clr_shortlist_update(clr_shortlist *list, bool rebuilt);

/* Queues a point, unless it is listed or queued. A full block is rated at once. */
bool clr_shortlist_offer(clr_shortlist *list, const uint32_t *point);

/* Rates the queued points, which displace less promising ones. */
void clr_shortlist_flush(clr_shortlist *list);
void clr_shortlist_remove(clr_shortlist *list, const uint32_t *point);

/* Up to `most` points by falling expected improvement. They are valid until the list changes. */
size_t clr_shortlist_best(const clr_shortlist *list, const uint32_t **points, size_t most);

#endif
