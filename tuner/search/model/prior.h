/*
 * The scores that the model expects of a point before trying it. Lower is better. The prior has a
 * *part* for each source of hints: an additive fit to that source's ranks, one effect for each
 * value, plus each hinted point's own residual. Without hints its one part leans towards powers of
 * two and, slightly, the middle of each list.
 *
 * The prior is built once, before the first proposal. surrogate.c weights each part by how well it
 * matches the run's own times, so a misleading source loses its influence and the others keep
 * theirs.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_PRIOR_H
#define CLR_TUNER_SEARCH_MODEL_PRIOR_H

#include "tuner/search/model/features.h"
#include "tuner/search/state/hints.h"

/* A number for each part. */
typedef double clr_by_part[CLR_MAX_SOURCES];

/* A zeroed struct has no parts. */
typedef struct clr_prior {
    size_t axis_count, part_count;
    struct clr_prior_part *parts;
    clr_by_part shares; /* by the sources' nearness; they add up to 1 */
    bool is_hinted;
} clr_prior;

void clr_prior_init(clr_prior *prior, const clr_features *features, const clr_hints *hints);
void clr_prior_clear(clr_prior *prior);
void clr_prior_score(const clr_prior *prior, const uint32_t *point, clr_by_part scores);

static inline double clr_prior_sum(const clr_prior *prior, const clr_by_part weights,
                                   const clr_by_part scores)
{
    double sum = 0;
    for (size_t i = 0; i < prior->part_count; i++)
        sum += weights[i] * scores[i];
    return sum;
}

#endif
