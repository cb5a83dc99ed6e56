/* */
#ifndef CLR_TUNER_SEARCH_STATE_OPTIONS_H
#define CLR_TUNER_SEARCH_STATE_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct clr_search_options {
    const char *strategy; /* "auto" (also NULL), "exhaustive", "random" or "model" */
    uint64_t seed;
    uint64_t budget;   /* trials, with resumed ones and without rejected ones; 0 for none */
    bool time_limited; /* the caller will stop it: do not stop because gains have dried up */
    uint32_t parallel; /* how many points are usually being tried at once */
    /* A point's shard follows from its values alone. A count of 0 or 1 means no sharding. */
    uint32_t shard_index, shard_count;
} clr_search_options;

#endif
