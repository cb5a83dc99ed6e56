/*
 * The settings of one search. The caller of clr_search_create fills them in, and strategies read
 * the copy in the visited set. A zeroed struct asks for "auto" with no budget and no shards.
 */
#ifndef CLR_TUNER_SEARCH_STATE_OPTIONS_H
#define CLR_TUNER_SEARCH_STATE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct clr_search_options {
    const char *strategy; /* a name in CLR_EACH_STRATEGY, or "auto", or NULL for that */
    uint64_t seed;
    uint64_t budget;   /* trials, with resumed ones and without rejected ones; 0 for none */
    bool time_limited; /* the caller will stop it, so it must not stop on converging */
    uint32_t parallel; /* how many points are usually being tried at once */
    /* A point's shard follows from its values and the domain. A count of 0 or 1 means no sharding.
     */
    uint32_t shard_index, shard_count;
} clr_search_options;

#endif
