/*
 * What a point's score is thought to be before it is tried: what the hints suggest, and where they
 * are silent, a rule of thumb. The model learns how far to trust it.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_PRIOR_H
#define CLR_TUNER_SEARCH_MODEL_PRIOR_H

#include "tuner/search/model/features.h"
#include "tuner/search/state/hints.h"

/* A zeroed struct suggests nothing. */
typedef struct clr_prior {
    size_t axis_count;
    double **effects;               /* by axis and value */
    struct clr_residual *residuals; /* what the effects leave unexplained of each hinted point */
    size_t residual_count;
} clr_prior;

void clr_prior_init(clr_prior *prior, const clr_features *features, const clr_hints *hints);
void clr_prior_clear(clr_prior *prior);
double clr_prior_score(const clr_prior *prior, const uint32_t *point);

#endif
