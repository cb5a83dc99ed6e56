#include "tuner/search/model/prior.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

typedef struct clr_residual {
    uint64_t key;
    const uint32_t *point;
    double score, weight;
} residual;

typedef struct clr_prior_part {
    double **effects;    /* by axis and value */
    residual *residuals; /* what the effects leave unexplained of each hinted point */
    size_t residual_count;
} prior_part;

/*
 * An effect is shrunk towards its default as if SHRINKAGE_POINTS more hints had shown the default.
 */
enum { SHRINKAGE_POINTS = 4, SWEEPS = 4, MIN_RANKED = 256, UNLISTED_POINTS = 512 };
/* No point has this key. */
#define UNLISTED UINT64_MAX
/* Each part adds to the cost of a proposal, so a source that would hardly count gets none. */
#define MIN_NEARNESS 0.01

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

static void add_residual(prior_part *part, residual item)
{
    part->residuals = clr_grow(part->residuals, part->residual_count, sizeof item);
    part->residuals[part->residual_count++] = item;
}

/* Random points that stand in for those that a short list left out. */
typedef struct stand_ins {
    uint32_t *points; /* NULL until a list needs them */
    size_t count;
} stand_ins;

static void draw_stand_ins(stand_ins *unlisted, const clr_domain *domain)
{
    unlisted->points = clr_alloc(UNLISTED_POINTS * domain->axis_count, sizeof *unlisted->points);
    clr_random random = {1};
    while (unlisted->count < UNLISTED_POINTS &&
           domain->sample(domain->context, &random,
                          unlisted->points + unlisted->count * domain->axis_count))
        unlisted->count++;
}

/*
 * A short list holds only the best of its search, so even its last point is a good one. It is
 * ranked with random points behind it.
 */
static void add_source(prior_part *part, const clr_domain *domain, const clr_timed_points *source,
                       stand_ins *unlisted)
{
    size_t count = source->count > MIN_RANKED ? source->count : MIN_RANKED;
    double *scores = clr_alloc(count, sizeof *scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = i < source->count ? source->items[i].time_ns : INFINITY;
    clr_rank_scores(scores, count);
    for (size_t i = 0; i < source->count; i++)
        add_residual(part, (residual){source->items[i].key, source->items[i].point, scores[i], 1});
    double weight = (double)(count - source->count) / UNLISTED_POINTS;
    if (weight > 0 && !unlisted->points)
        draw_stand_ins(unlisted, domain);
    for (size_t i = 0; weight > 0 && i < unlisted->count; i++)
        add_residual(part, (residual){UNLISTED, unlisted->points + i * domain->axis_count,
                                      scores[count - 1], weight});
    free(scores);
}

/* One step of backfitting: moves what this axis explains from the residuals into its effects. */
static void fit_axis(prior_part *part, const clr_features *features, size_t axis)
{
    uint32_t value_count = features->domain->axes[axis].count;
    double *effects = part->effects[axis], *usual = default_effects(features, axis);
    double *sums = clr_alloc(value_count, sizeof *sums);
    double *counts = clr_alloc(value_count, sizeof *counts);
    for (size_t i = 0; i < part->residual_count; i++) {
        uint32_t value = part->residuals[i].point[axis];
        part->residuals[i].score += effects[value];
        sums[value] += part->residuals[i].weight * part->residuals[i].score;
        counts[value] += part->residuals[i].weight;
    }
    for (uint32_t value = 0; value < value_count; value++)
        effects[value] =
            (sums[value] + SHRINKAGE_POINTS * usual[value]) / (counts[value] + SHRINKAGE_POINTS);
    for (size_t i = 0; i < part->residual_count; i++)
        part->residuals[i].score -= effects[part->residuals[i].point[axis]];
    free(usual);
    free(sums);
    free(counts);
}

static int compare_keys(const void *left, const void *right)
{
    const residual *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

/* Leaves one residual a point: the mean, since several hints may stand for the same point. */
static void merge_residuals(prior_part *part)
{
    residual *items = part->residuals;
    qsort(items, part->residual_count, sizeof *items, compare_keys);
    size_t merged = 0;
    for (size_t first = 0, end = 0; first < part->residual_count; first = end) {
        double sum = 0, weight = 0;
        for (; end < part->residual_count && items[end].key == items[first].key; end++) {
            sum += items[end].weight * items[end].score;
            weight += items[end].weight;
        }
        items[merged++] = (residual){.key = items[first].key, .score = sum / weight};
    }
    part->residual_count = merged;
}

static void fit_part(prior_part *part, const clr_features *features)
{
    const clr_domain *domain = features->domain;
    part->effects = clr_alloc(domain->axis_count, sizeof *part->effects);
    for (size_t axis = 0; axis < domain->axis_count; axis++)
        part->effects[axis] = clr_alloc(domain->axes[axis].count, sizeof **part->effects);
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (size_t axis = 0; axis < domain->axis_count; axis++)
            fit_axis(part, features, axis);
    if (part->residuals)
        merge_residuals(part);
}

void clr_prior_init(clr_prior *prior, const clr_features *features, const clr_hints *hints)
{
    *prior = (clr_prior){.axis_count = features->domain->axis_count,
                         .parts = clr_alloc(CLR_MAX_SOURCES, sizeof *prior->parts)};
    stand_ins unlisted = {0};
    for (size_t source = 0; source < CLR_MAX_SOURCES; source++) {
        double nearness = clr_hints_nearness(hints, source);
        if (nearness < MIN_NEARNESS)
            continue;
        add_source(&prior->parts[prior->part_count], features->domain,
                   &hints->sources[source].points, &unlisted);
        prior->shares[prior->part_count++] = nearness;
    }
    prior->is_hinted = prior->part_count > 0;
    if (!prior->is_hinted)
        prior->shares[prior->part_count++] = 1;
    double total = 0;
    for (size_t i = 0; i < prior->part_count; i++)
        total += prior->shares[i];
    for (size_t i = 0; i < prior->part_count; i++) {
        prior->shares[i] /= total;
        fit_part(&prior->parts[i], features);
    }
    free(unlisted.points);
}

void clr_prior_clear(clr_prior *prior)
{
    for (size_t i = 0; i < prior->part_count; i++) {
        for (size_t axis = 0; axis < prior->axis_count; axis++)
            free(prior->parts[i].effects[axis]);
        free(prior->parts[i].effects);
        free(prior->parts[i].residuals);
    }
    free(prior->parts);
}

void clr_prior_score(const clr_prior *prior, const uint32_t *point, clr_by_part scores)
{
    residual wanted = {.key = clr_point_key(point, prior->axis_count)};
    for (size_t i = 0; i < prior->part_count; i++) {
        const prior_part *part = &prior->parts[i];
        const residual *found = NULL;
        if (part->residuals)
            found = bsearch(&wanted, part->residuals, part->residual_count, sizeof wanted,
                            compare_keys);
        scores[i] = found ? found->score : 0;
        for (size_t axis = 0; axis < prior->axis_count; axis++)
            scores[i] += part->effects[axis][point[axis]];
    }
}
