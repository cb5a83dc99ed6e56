/*
 * Encodes points as vectors of features, which is how the Gaussian process sees them. Each
 * parameter that varies has a feature that asks whether two values differ. One with three or more
 * numbers also has its position on their scale, and may have a flag for powers of two. Parameters'
 * names play no part.
 *
 * The distance of two points is the weighted sum of their features' differences, each capped at 1.
 * So a feature with whole values only asks whether they differ.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_FEATURES_H
#define CLR_TUNER_SEARCH_MODEL_FEATURES_H

#include "tuner/space/domain.h"

/*
 * Points are handled in blocks of CLR_LANES, stored feature by feature, so that loops vectorise. A
 * block is an array of clr_lanes with one entry for each feature.
 */
enum { CLR_LANES = 32 };
typedef float clr_lanes[CLR_LANES];

typedef struct clr_feature {
    size_t axis;
    float *by_value;
    double prior_weight;
} clr_feature;

/* An axis's values in rising order if they are numbers, else in the order written. */
typedef struct clr_axis_order {
    uint32_t *value_at, *rank_of;
    bool is_scale; /* it has three or more values, all numbers */
} clr_axis_order;

typedef struct clr_features {
    const clr_domain *domain;
    clr_feature *items;
    size_t count;
    clr_axis_order *orders;
} clr_features;

void clr_features_init(clr_features *features, const clr_domain *domain);
void clr_features_clear(clr_features *features);

/* Puts the point into one lane of a block. */
void clr_features_encode(const clr_features *features, const uint32_t *point, clr_lanes *block,
                         size_t lane);

static inline bool clr_is_power_of_two(const clr_value *value)
{
    return value->kind == CLR_VALUE_INT && value->integer > 0 &&
           !(value->integer & (value->integer - 1));
}

#endif
