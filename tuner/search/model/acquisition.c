#include "tuner/search/model/acquisition.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The slots of the list are followed by one block for the queue. */
enum { SLOTS = 16 * CLR_LANES, QUEUE = SLOTS, ALL_SLOTS = SLOTS + CLR_LANES };
#define VACANT (-1.0)

struct clr_acquisition {
    const clr_posterior *posterior;
    const clr_features *features;
    size_t axis_count, rows, queued;
    uint32_t *points;
    clr_lanes *blocks;
    uint64_t keys[ALL_SLOTS];
    clr_by_part priors[ALL_SLOTS];
    double improvement[ALL_SLOTS]; /* the expected improvement, or VACANT */
    clr_lanes whitened[ALL_SLOTS / CLR_LANES][CLR_MAX_ROWS];
};

clr_acquisition *clr_acquisition_create(const clr_posterior *posterior)
{
    clr_acquisition *list = clr_alloc(1, sizeof *list);
    list->posterior = posterior;
    list->features = posterior->process->features;
    list->axis_count = list->features->domain->axis_count;
    list->points = clr_alloc(ALL_SLOTS * list->axis_count, sizeof *list->points);
    list->blocks = clr_alloc(ALL_SLOTS / CLR_LANES * list->features->count, sizeof(clr_lanes));
    for (size_t slot = 0; slot < ALL_SLOTS; slot++)
        list->improvement[slot] = VACANT;
    return list;
}

void clr_acquisition_destroy(clr_acquisition *list)
{
    free(list->points);
    free(list->blocks);
    free(list);
}

static uint32_t *point_in(const clr_acquisition *list, size_t slot)
{
    return list->points + slot * list->axis_count;
}

static clr_lanes *block_of(const clr_acquisition *list, size_t slot)
{
    return list->blocks + slot / CLR_LANES * list->features->count;
}

static double expected_improvement(double lead, double variance)
{
    double spread = sqrt(fmax(variance, 1e-6)), z = lead / spread;
    double density = exp(-z * z / 2) / sqrt(2 * M_PI);
    return fmax(lead * erfc(-z * M_SQRT1_2) / 2 + spread * density, 0);
}

static void score_block(clr_acquisition *list, size_t first_slot, size_t first_row)
{
    const clr_posterior *posterior = list->posterior;
    const clr_gaussian *process = posterior->process;
    clr_lanes *whitened = list->whitened[first_slot / CLR_LANES];
    clr_gaussian_project(process, block_of(list, first_slot), first_row, whitened);
    clr_lanes mean = {0}, explained = {0};
    for (size_t row = 0; row < process->rows; row++) {
        float score = (float)posterior->whitened[row];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < CLR_LANES; lane++) {
            mean[lane] += score * whitened[row][lane];
            explained[lane] += whitened[row][lane] * whitened[row][lane];
        }
    }
    for (size_t lane = 0, slot = first_slot; lane < CLR_LANES; lane++, slot++) {
        if (list->improvement[slot] == VACANT)
            continue;
        double score = mean[lane] + clr_prior_sum(posterior->prior, posterior->prior_weights,
                                                  list->priors[slot]);
        list->improvement[slot] =
            expected_improvement(posterior->score_to_beat - score,
                                 process->signal + CLR_OFFSET_VARIANCE - explained[lane]);
    }
}

void clr_acquisition_update(clr_acquisition *list, bool rebuilt)
{
    for (size_t slot = 0; slot < SLOTS; slot += CLR_LANES)
        score_block(list, slot, rebuilt ? 0 : list->rows);
    list->rows = list->posterior->process->rows;
}

static void fill(clr_acquisition *list, size_t slot, const uint32_t *point, uint64_t key)
{
    memcpy(point_in(list, slot), point, list->axis_count * sizeof *point);
    clr_features_encode(list->features, point, block_of(list, slot), slot % CLR_LANES);
    list->keys[slot] = key;
    clr_prior_score(list->posterior->prior, point, list->priors[slot]);
    list->improvement[slot] = 0;
}

static size_t find(const clr_acquisition *list, uint64_t key)
{
    size_t slot = 0;
    while (slot < ALL_SLOTS && (list->keys[slot] != key || list->improvement[slot] == VACANT))
        slot++;
    return slot;
}

bool clr_acquisition_offer(clr_acquisition *list, const uint32_t *point)
{
    uint64_t key = clr_point_key(point, list->axis_count);
    if (find(list, key) < ALL_SLOTS)
        return false;
    fill(list, QUEUE + list->queued++, point, key);
    if (list->queued == CLR_LANES)
        clr_acquisition_flush(list);
    return true;
}

static size_t least_promising(const clr_acquisition *list)
{
    size_t worst = 0;
    double min = list->improvement[0];
    for (size_t slot = 1; slot < SLOTS && min != VACANT; slot++) {
        if (list->improvement[slot] < min) {
            min = list->improvement[slot];
            worst = slot;
        }
    }
    return worst;
}

void clr_acquisition_flush(clr_acquisition *list)
{
    if (!list->queued)
        return;
    score_block(list, QUEUE, 0);
    size_t worst = least_promising(list);
    for (size_t lane = 0, slot = QUEUE; lane < list->queued; lane++, slot++) {
        if (list->improvement[slot] > list->improvement[worst]) {
            fill(list, worst, point_in(list, slot), list->keys[slot]);
            list->improvement[worst] = list->improvement[slot];
            for (size_t row = 0; row < list->rows; row++)
                list->whitened[worst / CLR_LANES][row][worst % CLR_LANES] =
                    list->whitened[QUEUE / CLR_LANES][row][lane];
            worst = least_promising(list);
        }
        list->improvement[slot] = VACANT;
    }
    list->queued = 0;
}

void clr_acquisition_remove(clr_acquisition *list, const uint32_t *point)
{
    size_t slot = find(list, clr_point_key(point, list->axis_count));
    if (slot < ALL_SLOTS)
        list->improvement[slot] = VACANT;
}

size_t clr_acquisition_best(const clr_acquisition *list, const uint32_t **points, size_t max)
{
    size_t slots[SLOTS + 1], count = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (list->improvement[slot] == VACANT)
            continue;
        size_t at = count;
        for (; at && list->improvement[slots[at - 1]] < list->improvement[slot]; at--)
            slots[at] = slots[at - 1];
        slots[at] = slot;
        count += count < max;
    }
    for (size_t i = 0; i < count; i++)
        points[i] = point_in(list, slots[i]);
    return count;
}
