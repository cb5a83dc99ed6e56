#include "tuner/search/model/prior.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

typedef struct clr_residual {
    uint64_t key;
    const uint32_t *point;
    double score, weight;
} residual;

/*
 * An effect is shrunk towards its default as if SHRINKAGE_POINTS more hints had shown the default.
 */
enum { SHRINKAGE_POINTS = 4, SWEEPS = 4, MIN_RANKED = 256, UNLISTED_POINTS = 512 };
/* No point has this key. */
#define UNLISTED UINT64_MAX

/*
 * Lanes, memory banks and cache lines come in powers of two, and people list values on both sides
 * of the one that they expect to win.
 */
#define COST_OF_NO_POWER_OF_TWO 0.8
#define COST_OF_EXTREME 0.1

/* Returns the effect of each of an axis's values when there are no hints. Their mean is 0. */
static double *default_effects(const clr_features *features, size_t index)
{
    const clr_axis *axis = &features->domain->axes[index];
    const clr_axis_order *order = &features->orders[index];
    double *effects = clr_alloc(axis->count, sizeof *effects), mean = 0;
    for (uint32_t i = 0; order->is_scale && i < axis->count; i++) {
        const clr_value *value = &axis->values[i];
        double off_centre = 2.0 * order->rank_of[i] / (axis->count - 1) - 1;
        effects[i] = COST_OF_EXTREME * off_centre * off_centre;
        if (value->kind == CLR_VALUE_INT && value->integer > 0 && !clr_is_power_of_two(value))
            effects[i] += COST_OF_NO_POWER_OF_TWO;
        mean += effects[i] / axis->count;
    }
    for (uint32_t i = 0; i < axis->count; i++)
        effects[i] -= mean;
    return effects;
}

static void add_residual(clr_prior *prior, residual item)
{
    prior->residuals = clr_grow(prior->residuals, prior->residual_count, sizeof item);
    prior->residuals[prior->residual_count++] = item;
}

/*
 * A short list holds only the best of its search, so even its last point is a good one. It is
 * ranked with random points behind it. Returns the weighted score that those add up to.
 */
static double add_source(clr_prior *prior, const clr_timed_points *source, double weight,
                         double *unlisted_weight)
{
    size_t count = source->count > MIN_RANKED ? source->count : MIN_RANKED;
    double *scores = clr_alloc(count, sizeof *scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = i < source->count ? source->items[i].time_ns : INFINITY;
    clr_rank_scores(scores, count);
    for (size_t i = 0; i < source->count; i++)
        add_residual(prior,
                     (residual){source->items[i].key, source->items[i].point, scores[i], weight});
    double unlisted = weight * (double)(count - source->count), sum = unlisted * scores[count - 1];
    *unlisted_weight += unlisted;
    free(scores);
    return sum;
}

/* Stands random points in for those that the short lists left out. Returns their memory. */
static uint32_t *add_unlisted(clr_prior *prior, const clr_domain *domain, double score,
                              double weight)
{
    uint32_t *points = clr_alloc(UNLISTED_POINTS * domain->axis_count, sizeof *points);
    clr_random random = {1};
    for (size_t i = 0; i < UNLISTED_POINTS; i++) {
        uint32_t *point = points + i * domain->axis_count;
        if (!domain->sample(domain->context, &random, point))
            break;
        add_residual(prior, (residual){UNLISTED, point, score, weight / UNLISTED_POINTS});
    }
    return points;
}

/* One step of backfitting: moves what this axis explains from the residuals into its effects. */
static void fit_axis(clr_prior *prior, const clr_features *features, size_t axis)
{
    uint32_t value_count = features->domain->axes[axis].count;
    double *effects = prior->effects[axis], *usual = default_effects(features, axis);
    double *sums = clr_alloc(value_count, sizeof *sums);
    double *counts = clr_alloc(value_count, sizeof *counts);
    for (size_t i = 0; i < prior->residual_count; i++) {
        uint32_t value = prior->residuals[i].point[axis];
        prior->residuals[i].score += effects[value];
        sums[value] += prior->residuals[i].weight * prior->residuals[i].score;
        counts[value] += prior->residuals[i].weight;
    }
    for (uint32_t value = 0; value < value_count; value++)
        effects[value] =
            (sums[value] + SHRINKAGE_POINTS * usual[value]) / (counts[value] + SHRINKAGE_POINTS);
    for (size_t i = 0; i < prior->residual_count; i++)
        prior->residuals[i].score -= effects[prior->residuals[i].point[axis]];
    free(usual);
    free(sums);
    free(counts);
}

static int compare_keys(const void *left, const void *right)
{
    const residual *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* Leaves one residual a point: the mean over the sources that have it, or less if all are far. */
static void merge_residuals(clr_prior *prior)
{
    residual *items = prior->residuals;
    qsort(items, prior->residual_count, sizeof *items, compare_keys);
    size_t merged = 0;
    for (size_t first = 0, end = 0; first < prior->residual_count; first = end) {
        double sum = 0, weight = 0;
        for (; end < prior->residual_count && items[end].key == items[first].key; end++) {
            sum += items[end].weight * items[end].score;
            weight += items[end].weight;
        }
        items[merged++] = (residual){.key = items[first].key, .score = sum / fmax(weight, 1)};
    }
    prior->residual_count = merged;
}

void clr_prior_init(clr_prior *prior, const clr_features *features, const clr_hints *hints)
{
    const clr_domain *domain = features->domain;
    *prior = (clr_prior){0};
    double unlisted_sum = 0, unlisted_weight = 0;
    for (size_t source = 0; source < CLR_MAX_SOURCES; source++)
        if (hints->sources[source].points.count)
            unlisted_sum += add_source(prior, &hints->sources[source].points,
                                       clr_hints_nearness(hints, source), &unlisted_weight);
    uint32_t *unlisted = NULL;
    if (unlisted_weight > 0)
        unlisted = add_unlisted(prior, domain, unlisted_sum / unlisted_weight, unlisted_weight);
    prior->axis_count = domain->axis_count;
    prior->effects = clr_alloc(domain->axis_count, sizeof *prior->effects);
    for (size_t axis = 0; axis < domain->axis_count; axis++)
        prior->effects[axis] = clr_alloc(domain->axes[axis].count, sizeof **prior->effects);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t axis = 0; axis < domain->axis_count; axis++)
            fit_axis(prior, features, axis);
    if (prior->residuals)
        merge_residuals(prior);
    free(unlisted);
}

void clr_prior_clear(clr_prior *prior)
{
    for (size_t axis = 0; axis < prior->axis_count; axis++)
        free(prior->effects[axis]);
    free(prior->effects);
    free(prior->residuals);
}

double clr_prior_score(const clr_prior *prior, const uint32_t *point)
{
    residual wanted = {.key = clr_point_key(point, prior->axis_count)};
    const residual *found = NULL;
    if (prior->residuals)
        found =
            bsearch(&wanted, prior->residuals, prior->residual_count, sizeof wanted, compare_keys);
    double score = found ? found->score : 0;
    for (size_t axis = 0; axis < prior->axis_count; axis++)
        score += prior->effects[axis][point[axis]];
    return score;
}
