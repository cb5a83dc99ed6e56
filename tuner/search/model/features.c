#include "tuner/search/model/features.h"

#include "support/base/alloc.h"
#include "tuner/search/state/timed_points.h"

#include <math.h>
#include <stdlib.h>

/* The weights before any time is known, for a space of up to USUAL_AXES parameters. */
#define WEIGHT_OF_SWITCH 0.2
#define WEIGHT_OF_DIFFERING 0.08
#define WEIGHT_OF_POSITION 0.4
#define WEIGHT_OF_POWER_OF_TWO 0.25
#define USUAL_AXES 8.0

static float *add_feature(clr_features *features, size_t axis, double prior_weight)
{
    float *by_value = clr_alloc(features->domain->axes[axis].count, sizeof *by_value);
    features->items = clr_grow(features->items, features->count, sizeof *features->items);
    features->items[features->count++] = (clr_feature){axis, by_value, prior_weight};
    return by_value;
}

static void order_axis(const clr_axis *axis, clr_axis_order *order)
{
    clr_timed_points sorted = {.items = clr_alloc(axis->count, sizeof *sorted.items),
                               .count = axis->count};
    bool numeric = true;
    for (uint32_t i = 0; i < axis->count; i++) {
        sorted.items[i].key = i;
        numeric = numeric && clr_value_number(&axis->values[i], &sorted.items[i].time_ns);
    }
    if (numeric)
        clr_timed_points_sort(&sorted);
    order->value_at = clr_alloc(axis->count, sizeof *order->value_at);
    order->rank_of = clr_alloc(axis->count, sizeof *order->rank_of);
    for (uint32_t rank = 0; rank < axis->count; rank++) {
        order->value_at[rank] = (uint32_t)sorted.items[rank].key;
        order->rank_of[order->value_at[rank]] = rank;
    }
    free(sorted.items);
    order->is_scale = numeric && axis->count > 2;
}

/*
 * Adds a value's position from 0 to 1: the mean of its rank and its logarithm, both normalised.
 * That makes the step from 1 to 2 longer than the one from 31 to 32.
 */
static void add_position(clr_features *features, size_t index)
{
    const clr_axis *axis = &features->domain->axes[index];
    const clr_axis_order *order = &features->orders[index];
    float *position = add_feature(features, index, WEIGHT_OF_POSITION);
    double min = 0, max = 0, number = 0;
    clr_value_number(&axis->values[order->value_at[0]], &min);
    clr_value_number(&axis->values[order->value_at[axis->count - 1]], &max);
    bool has_logarithm = min > 0 && max > min && isfinite(max / min);
    for (uint32_t i = 0; i < axis->count; i++) {
        double by_rank = (double)order->rank_of[i] / (axis->count - 1);
        clr_value_number(&axis->values[i], &number);
        double by_ratio = has_logarithm ? log(number / min) / log(max / min) : by_rank;
        position[i] = (float)((by_rank + by_ratio) / 2);
    }
}

static void add_power_of_two(clr_features *features, size_t index)
{
    const clr_axis *axis = &features->domain->axes[index];
    uint32_t powers = 0;
    for (uint32_t i = 0; i < axis->count; i++)
        powers += clr_is_power_of_two(&axis->values[i]);
    if (axis->count < 5 || !powers || powers == axis->count)
        return;
    float *flag = add_feature(features, index, WEIGHT_OF_POWER_OF_TWO);
    for (uint32_t i = 0; i < axis->count; i++)
        flag[i] = clr_is_power_of_two(&axis->values[i]);
}

void clr_features_init(clr_features *features, const clr_domain *domain)
{
    *features = (clr_features){.domain = domain};
    features->orders = clr_alloc(domain->axis_count, sizeof *features->orders);
    double varying = 0;
    for (size_t axis = 0; axis < domain->axis_count; axis++) {
        uint32_t count = domain->axes[axis].count;
        order_axis(&domain->axes[axis], &features->orders[axis]);
        bool ordered = features->orders[axis].is_scale;
        if (count < 2)
            continue;
        varying++;
        float *identity =
            add_feature(features, axis, ordered ? WEIGHT_OF_DIFFERING : WEIGHT_OF_SWITCH);
        for (uint32_t i = 0; i < count; i++)
            identity[i] = (float)i;
        if (ordered) {
            add_position(features, axis);
            add_power_of_two(features, axis);
        }
    }
    /* Otherwise all points of a space with many parameters would look unrelated. */
    for (size_t i = 0; i < features->count; i++)
        features->items[i].prior_weight *= fmin(1, USUAL_AXES / varying);
}

void clr_features_clear(clr_features *features)
{
    for (size_t i = 0; i < features->count; i++)
        free(features->items[i].by_value);
    for (size_t axis = 0; axis < features->domain->axis_count; axis++) {
        free(features->orders[axis].value_at);
        free(features->orders[axis].rank_of);
    }
    free(features->items);
    free(features->orders);
}

void clr_features_encode(const clr_features *features, const uint32_t *point, clr_lanes *block,
                         size_t lane)
{
    for (size_t i = 0; i < features->count; i++)
        block[i][lane] = features->items[i].by_value[point[features->items[i].axis]];
}
