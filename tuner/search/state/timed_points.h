/*
 * A list of points with their times, for a search's results, pending points and hints. It owns
 * copies of the points.
 *
 * Its memory is bounded: at 4,096 entries it keeps the fastest 1,024 and an even sample of the
 * rest. So adding may reorder the list and free any of its points.
 */
#ifndef CLR_TUNER_SEARCH_STATE_TIMED_POINTS_H
#define CLR_TUNER_SEARCH_STATE_TIMED_POINTS_H

#include <stddef.h>
#include <stdint.h>

typedef struct clr_timed_point {
    double time_ns; /* infinite for a failure */
    uint64_t key;
    uint32_t *point;
} clr_timed_point;

/* A zeroed struct is empty. */
typedef struct clr_timed_points {
    clr_timed_point *items;
    size_t count;
    size_t sorted; /* how many of the first items are known to be in order */
} clr_timed_points;

void clr_timed_points_add(clr_timed_points *results, const uint32_t *point, size_t axis_count,
                          double time_ns);

void clr_timed_points_remove(clr_timed_points *results, size_t index);

/* Sorts by time, then by key. Cheap if few were added since the last sort. */
void clr_timed_points_sort(clr_timed_points *results);
void clr_timed_points_clear(clr_timed_points *results);

/*
 * Thins `count` sorted items to `kept`, and returns the index of the `i`th that stays. Half of
 * those kept are the first items, and the other half are evenly spaced over the rest.
 */
size_t clr_thinned_index(size_t i, size_t kept, size_t count);

/*
 * Replaces times by the normal quantiles of their ranks, so that neither the scale of the times nor
 * their outliers matter. Equal times share a score. A NaN stays one.
 */
void clr_rank_scores(double *times, size_t count);

#endif
