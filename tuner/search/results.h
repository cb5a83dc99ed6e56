/* Timed points in bounded memory: all of the fastest, and a sample of the rest. */
#ifndef CLR_SEARCH_RESULTS_H
#define CLR_SEARCH_RESULTS_H

#include <stddef.h>
#include <stdint.h>

typedef struct clr_result {
    double time_ns; /* infinite for a failure */
    uint64_t key;
    uint32_t *point;
} clr_result;

/* A zeroed struct is empty. */
typedef struct clr_results {
    clr_result *items;
    size_t count;
    size_t sorted; /* so many of the first items are in order */
} clr_results;

void clr_results_add(clr_results *results, const uint32_t *point, size_t axis_count,
                     double time_ns);

void clr_results_remove(clr_results *results, size_t index);

/* Fastest first. Cheap if few were added since the last time. */
void clr_results_sort(clr_results *results);
void clr_results_clear(clr_results *results);

/* Of `count` sorted items, number `i` of `kept`: the first half whole, then evenly spaced. */
size_t clr_thinned_index(size_t i, size_t kept, size_t count);

/*
 * Replaces times by the normal quantiles of their ranks, so that neither the scale of the times nor
 * their outliers matter. Equal times share a score. A NaN stays one.
 */
void clr_rank_scores(double *times, size_t count);

#endif
