#include "tuner/search/model/shortlist.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* The last block is the queue. */
enum { SLOTS = 16 * CLR_LANES, QUEUE = SLOTS, ALL_SLOTS = SLOTS + CLR_LANES };
#define VACANT (-1.0)

struct clr_shortlist {
    const clr_forecast *forecast;
    const clr_features *features;
    size_t axis_count, rows, queued;
    uint32_t *points;
    clr_lanes *blocks;
    uint64_t keys[ALL_SLOTS];
    double priors[ALL_SLOTS];
    double promise[ALL_SLOTS]; /* the expected improvement, or VACANT */
    clr_lanes whitened[ALL_SLOTS / CLR_LANES][CLR_MAX_ROWS];
};

clr_shortlist *clr_shortlist_create(const clr_forecast *forecast)
{
    clr_shortlist *list = clr_alloc(1, sizeof *list);
    list->forecast = forecast;
    list->features = forecast->process->features;
    list->axis_count = list->features->domain->axis_count;
    list->points = clr_alloc(ALL_SLOTS * list->axis_count, sizeof *list->points);
    list->blocks = clr_alloc(ALL_SLOTS / CLR_LANES * list->features->count, sizeof(clr_lanes));
    for (size_t slot = 0; slot < ALL_SLOTS; slot++)
        list->promise[slot] = VACANT;
    return list;
}

void clr_shortlist_destroy(clr_shortlist *list)
{
    free(list->points);
    free(list->blocks);
    free(list);
}

static uint32_t *point_in(const clr_shortlist *list, size_t slot)
{
    return list->points + slot * list->axis_count;
}

static clr_lanes *block_of(const clr_shortlist *list, size_t slot)
{
    return list->blocks + slot / CLR_LANES * list->features->count;
}

static double expected_improvement(double lead, double variance)
{
    double spread = sqrt(fmax(variance, 1e-6)), z = lead / spread;
    double density = exp(-z * z / 2) / sqrt(2 * M_PI);
    return fmax(lead * erfc(-z * M_SQRT1_2) / 2 + spread * density, 0);
}

static void rate_block(clr_shortlist *list, size_t first_slot, size_t first_row)
{
    const clr_forecast *forecast = list->forecast;
    const clr_gaussian *process = forecast->process;
    clr_lanes *whitened = list->whitened[first_slot / CLR_LANES];
    clr_gaussian_project(process, block_of(list, first_slot), first_row, whitened);
    clr_lanes mean = {0}, explained = {0};
    for (size_t row = 0; row < process->rows; row++) {
        float score = (float)forecast->whitened[row];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < CLR_LANES; lane++) {
            mean[lane] += score * whitened[row][lane];
            explained[lane] += whitened[row][lane] * whitened[row][lane];
        }
    }
    for (size_t lane = 0, slot = first_slot; lane < CLR_LANES; lane++, slot++) {
        if (list->promise[slot] == VACANT)
            continue;
        double score = mean[lane] + forecast->trust * list->priors[slot];
        list->promise[slot] =
            expected_improvement(forecast->score_to_beat - score,
                                 process->signal + CLR_OFFSET_VARIANCE - explained[lane]);
    }
}

void clr_shortlist_update(clr_shortlist *list, bool rebuilt)
{
    for (size_t slot = 0; slot < SLOTS; slot += CLR_LANES)
        rate_block(list, slot, rebuilt ? 0 : list->rows);
    list->rows = list->forecast->process->rows;
}

static void fill(clr_shortlist *list, size_t slot, const uint32_t *point, uint64_t key)
{
    memcpy(point_in(list, slot), point, list->axis_count * sizeof *point);
    clr_features_encode(list->features, point, block_of(list, slot), slot % CLR_LANES);
    list->keys[slot] = key;
    list->priors[slot] = clr_prior_score(list->forecast->prior, point);
    list->promise[slot] = 0;
}

static size_t find(const clr_shortlist *list, uint64_t key)
{
    size_t slot = 0;
    while (slot < ALL_SLOTS && (list->keys[slot] != key || list->promise[slot] == VACANT))
        slot++;
    return slot;
}

bool clr_shortlist_offer(clr_shortlist *list, const uint32_t *point)
{
    uint64_t key = clr_point_key(point, list->axis_count);
    if (find(list, key) < ALL_SLOTS)
        return false;
    fill(list, QUEUE + list->queued++, point, key);
    if (list->queued == CLR_LANES)
        clr_shortlist_flush(list);
    return true;
}

static size_t least_promising(const clr_shortlist *list)
{
    size_t worst = 0;
    double least = list->promise[0];
    for (size_t slot = 1; slot < SLOTS && least != VACANT; slot++) {
        if (list->promise[slot] < least) {
            least = list->promise[slot];
            worst = slot;
        }
    }
    return worst;
}

void clr_shortlist_flush(clr_shortlist *list)
{
    if (!list->queued)
        return;
    rate_block(list, QUEUE, 0);
    size_t worst = least_promising(list);
    for (size_t lane = 0, slot = QUEUE; lane < list->queued; lane++, slot++) {
        if (list->promise[slot] > list->promise[worst]) {
            fill(list, worst, point_in(list, slot), list->keys[slot]);
            list->promise[worst] = list->promise[slot];
            for (size_t row = 0; row < list->rows; row++)
                list->whitened[worst / CLR_LANES][row][worst % CLR_LANES] =
                    list->whitened[QUEUE / CLR_LANES][row][lane];
            worst = least_promising(list);
        }
        list->promise[slot] = VACANT;
    }
    list->queued = 0;
}

void clr_shortlist_remove(clr_shortlist *list, const uint32_t *point)
{
    size_t slot = find(list, clr_point_key(point, list->axis_count));
    if (slot < ALL_SLOTS)
        list->promise[slot] = VACANT;
}

size_t clr_shortlist_best(const clr_shortlist *list, const uint32_t **points, size_t most)
{
    size_t slots[SLOTS + 1], count = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (list->promise[slot] == VACANT)
            continue;
        size_t at = count;
        for (; at && list->promise[slots[at - 1]] < list->promise[slot]; at--)
            slots[at] = slots[at - 1];
        slots[at] = slot;
        count += count < most;
    }
    for (size_t i = 0; i < count; i++)
        points[i] = point_in(list, slots[i]);
    return count;
}
