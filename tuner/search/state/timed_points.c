#include "tuner/search/state/timed_points.h"

#include "support/base/alloc.h"
#include "tuner/search/state/visited_set.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESULTS = 4096, KEPT_RESULTS = 2048, MAX_INSERTED = 16 };

static int compare_results(const void *left, const void *right)
{
    const clr_timed_point *a = left, *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    return (a->key > b->key) - (a->key < b->key);
}

void clr_timed_points_sort(clr_timed_points *results)
{
    clr_timed_point *items = results->items;
    if (results->count - results->sorted > MAX_INSERTED) {
        qsort(items, results->count, sizeof *items, compare_results);
        results->sorted = results->count;
    }
    for (; results->sorted < results->count; results->sorted++) {
        clr_timed_point item = items[results->sorted];
        size_t at = results->sorted;
        for (; at && compare_results(&item, &items[at - 1]) < 0; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

void clr_timed_points_remove(clr_timed_points *results, size_t index)
{
    clr_timed_point *item = &results->items[index];
    free(item->point);
    memmove(item, item + 1, (--results->count - index) * sizeof *item);
    results->sorted -= index < results->sorted;
}

size_t clr_thinned_index(size_t i, size_t kept, size_t count)
{
    size_t whole = kept / 2;
    return i < whole ? i : whole + (i - whole) * (count - whole) / (kept - whole);
}

static void thin(clr_timed_points *results)
{
    clr_timed_points_sort(results);
    size_t kept = 0;
    for (size_t i = 0; i < results->count; i++) {
        if (kept < KEPT_RESULTS && i == clr_thinned_index(kept, KEPT_RESULTS, results->count))
            results->items[kept++] = results->items[i];
        else
            free(results->items[i].point);
    }
    results->count = results->sorted = kept;
}

void clr_timed_points_add(clr_timed_points *results, const uint32_t *point, size_t axis_count,
                          double time_ns)
{
    if (results->count == MAX_RESULTS)
        thin(results);
    uint32_t *copy = clr_alloc(axis_count, sizeof *copy);
    if (axis_count)
        memcpy(copy, point, axis_count * sizeof *copy);
    results->items = clr_grow(results->items, results->count, sizeof *results->items);
    results->items[results->count++] = (clr_timed_point){
        .time_ns = time_ns, .key = clr_point_key(point, axis_count), .point = copy};
}

void clr_timed_points_clear(clr_timed_points *results)
{
    for (size_t i = 0; i < results->count; i++)
        free(results->items[i].point);
    free(results->items);
    *results = (clr_timed_points){0};
}

/* Tukey's lambda distribution with lambda = 0.14, which is close enough to normal for ranks. */
static double normal_quantile(double share)
{
    return 4.91 * (pow(share, 0.14) - pow(1 - share, 0.14));
}

void clr_rank_scores(double *times, size_t count)
{
    clr_timed_points order = {.items = clr_alloc(count, sizeof *order.items)};
    for (size_t i = 0; i < count; i++)
        if (!isnan(times[i]))
            order.items[order.count++] = (clr_timed_point){.time_ns = times[i], .key = i};
    clr_timed_points_sort(&order);
    for (size_t first = 0, end = 0; first < order.count; first = end) {
        while (end < order.count && order.items[end].time_ns == order.items[first].time_ns)
            end++;
        double score = normal_quantile((double)(first + end) / 2 / (double)order.count);
        for (size_t i = first; i < end; i++)
            times[order.items[i].key] = score;
    }
    free(order.items);
}
