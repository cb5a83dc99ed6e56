/*
 * Remembers which points a search has handed out or has a result for, and decides which points
 * belong to its shard. search.c updates it. Strategies only read it, to avoid repeats, and find the
 * domain and the options here too.
 *
 * A point's shard follows from a hash of its parameters' names and values, so shards never overlap,
 * whatever their strategies and seeds. A small space is cut into runs of hashes with equally many
 * valid points. In a large one, chance makes the shards nearly equal.
 */
#ifndef CLR_TUNER_SEARCH_STATE_VISITED_SET_H
#define CLR_TUNER_SEARCH_STATE_VISITED_SET_H

#include "records/base/map.h"
#include "tuner/search/state/options.h"
#include "tuner/space/domain.h"

typedef enum clr_point_state { CLR_POINT_NEW, CLR_POINT_PENDING, CLR_POINT_TOLD } clr_point_state;

typedef struct clr_visited_set {
    const clr_domain *domain;
    clr_search_options options; /* `shard_count` and `parallel` are at least 1 */
    clr_map states;             /* from clr_point_key to clr_point_state; new points are absent */
    uint64_t cheap_count;       /* those of the points that clr_search_allow_more told of */
    uint64_t **value_hashes;    /* by axis and value; NULL without shards */
    bool is_cut;                /* this shard has the hashes from `first_hash` up to `end_hash` */
    uint64_t first_hash, end_hash;
} clr_visited_set;

void clr_visited_set_init(clr_visited_set *visited, const clr_domain *domain,
                          const clr_search_options *options);
void clr_visited_set_clear(clr_visited_set *visited);

/*
 * A 62-bit hash that stands for the point. In one of 1e7 searches of a million points, two points
 * share a key, and the second is then skipped.
 */
uint64_t clr_point_key(const uint32_t *point, size_t axis_count);

clr_point_state clr_visited_set_state(const clr_visited_set *visited, const uint32_t *point);
void clr_visited_set_set(clr_visited_set *visited, const uint32_t *point, clr_point_state state);
bool clr_visited_set_in_shard(const clr_visited_set *visited, const uint32_t *point);

/* Whether the point is new and in this shard. It may still be invalid. */
bool clr_visited_set_is_untried(const clr_visited_set *visited, const uint32_t *point);

/* Whether the point is new, in this shard and valid. */
bool clr_visited_set_may_try(const clr_visited_set *visited, const uint32_t *point);

#endif
