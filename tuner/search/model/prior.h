/*
 * The score that the model expects of a point before trying it. Lower is better. Without hints it
 * leans towards powers of two and, slightly, the middle of each list. With hints it is an additive
 * fit to their ranks, one effect for each value, plus each hinted point's own residual.
 *
 * The prior is built once, before the first proposal. surrogate.c scales it by how well it matches
 * the run's own times, so a misleading prior loses its influence.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_PRIOR_H
#define CLR_TUNER_SEARCH_MODEL_PRIOR_H

#include "tuner/search/model/features.h"
#include "tuner/search/state/hints.h"

/* A zeroed struct scores every point 0. */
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
