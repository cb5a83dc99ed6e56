#include "tuner/search/state/hints.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct clr_hinted_point {
    const uint32_t *point;
    bool is_given;
    double novelty;
    float merit[CLR_MAX_SOURCES]; /* from 1 for the source's winner down to 0 */
} hinted_point;

enum { LEADERS_PER_SOURCE = 48 };
/* A point's merit falls to about a third each time the logarithm of its time grows by this. */
#define LOSS_SCALE 0.15
/* The share of its attention that a source loses when its winner is given. */
#define ATTENTION_SPENT 0.3
/*
 * The leaders of a search are mostly near copies of each other, and tend to succeed or fail
 * together. A point loses this share of its novelty when one that differs in one value is given,
 * and less for each further difference.
 */
#define NOVELTY_SPENT 0.9
#define LIKENESS_PER_DIFFERENCE 0.6

void clr_hints_clear(clr_hints *hints)
{
    for (size_t source = 0; source < CLR_MAX_SOURCES; source++)
        clr_timed_points_clear(&hints->sources[source].points);
    clr_map_clear(&hints->leader_of_key);
    free(hints->leaders);
}

double clr_hints_nearness(const clr_hints *hints, size_t source)
{
    double least = INFINITY;
    for (size_t i = 0; i < CLR_MAX_SOURCES; i++)
        if (hints->sources[i].points.count)
            least = fmin(least, hints->sources[i].distance);
    return hints->sources[source].points.count ? exp(least - hints->sources[source].distance) : 0;
}

static hinted_point *find_leader(const clr_hints *hints, uint64_t key)
{
    uint64_t found = clr_map_get(&hints->leader_of_key, key);
    return found ? &hints->leaders[found - 1] : NULL;
}

/* Returns the source's best time among the points that are valid here, or 0. */
static double add_leaders(clr_hints *hints, const clr_timed_points *points,
                          const clr_visited_set *visited)
{
    const clr_domain *domain = visited->domain;
    double best_ns = 0;
    for (size_t i = 0, taken = 0; i < points->count && taken < LEADERS_PER_SOURCE; i++) {
        const clr_timed_point *hint = &points->items[i];
        if (!isfinite(hint->time_ns) || !domain->contains(domain->context, hint->point))
            continue;
        best_ns = taken++ ? best_ns : hint->time_ns;
        if (find_leader(hints, hint->key))
            continue;
        hints->leaders = clr_grow(hints->leaders, hints->leader_count, sizeof *hints->leaders);
        hinted_point *leader = &hints->leaders[hints->leader_count++];
        *leader = (hinted_point){.point = hint->point, .novelty = 1};
        clr_must(clr_map_put(&hints->leader_of_key, hint->key, hints->leader_count));
    }
    return best_ns;
}

static void rank(clr_hints *hints, const clr_visited_set *visited)
{
    double best_ns[CLR_MAX_SOURCES];
    for (size_t source = 0; source < CLR_MAX_SOURCES; source++) {
        clr_timed_points_sort(&hints->sources[source].points);
        best_ns[source] = add_leaders(hints, &hints->sources[source].points, visited);
        hints->sources[source].attention = 1;
    }
    for (size_t source = 0; source < CLR_MAX_SOURCES; source++) {
        const clr_timed_points *points = &hints->sources[source].points;
        for (size_t i = 0; best_ns[source] > 0 && i < points->count; i++) {
            hinted_point *leader = find_leader(hints, points->items[i].key);
            double loss = log(points->items[i].time_ns / best_ns[source]);
            if (leader)
                leader->merit[source] =
                    fmaxf(leader->merit[source], (float)exp(-loss / LOSS_SCALE));
        }
    }
    hints->is_ranked = true;
}

static hinted_point *most_promising(const clr_hints *hints)
{
    double weights[CLR_MAX_SOURCES], most = -1;
    for (size_t i = 0; i < CLR_MAX_SOURCES; i++)
        weights[i] = clr_hints_nearness(hints, i) * hints->sources[i].attention;
    hinted_point *found = NULL;
    for (size_t i = 0; i < hints->leader_count; i++) {
        hinted_point *leader = &hints->leaders[i];
        double promise = 0;
        for (size_t source = 0; !leader->is_given && source < CLR_MAX_SOURCES; source++)
            promise += weights[source] * leader->merit[source];
        promise *= leader->novelty;
        if (!leader->is_given && promise > most) {
            most = promise;
            found = leader;
        }
    }
    return found;
}

static void give(clr_hints *hints, hinted_point *given, size_t axis_count)
{
    given->is_given = true;
    for (size_t source = 0; source < CLR_MAX_SOURCES; source++)
        hints->sources[source].attention *= 1 - ATTENTION_SPENT * given->merit[source];
    for (size_t i = 0; i < hints->leader_count; i++) {
        double likeness = 1 / LIKENESS_PER_DIFFERENCE;
        for (size_t axis = 0; axis < axis_count; axis++)
            likeness *=
                hints->leaders[i].point[axis] == given->point[axis] ? 1 : LIKENESS_PER_DIFFERENCE;
        hints->leaders[i].novelty *= 1 - NOVELTY_SPENT * likeness;
    }
}

bool clr_hints_next(clr_hints *hints, const clr_visited_set *visited, uint32_t *point)
{
    if (!hints->is_ranked)
        rank(hints, visited);
    for (size_t i = 0; i < hints->leader_count; i++)
        if (!hints->leaders[i].is_given)
            hints->leaders[i].is_given =
                !clr_visited_set_is_untried(visited, hints->leaders[i].point);
    hinted_point *leader = most_promising(hints);
    if (!leader)
        return false;
    give(hints, leader, visited->domain->axis_count);
    memcpy(point, leader->point, visited->domain->axis_count * sizeof *point);
    return true;
}
