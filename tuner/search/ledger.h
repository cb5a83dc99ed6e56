/* Which points a search has handed out or been told of, and which are its shard's. */
#ifndef CLR_SEARCH_LEDGER_H
#define CLR_SEARCH_LEDGER_H

#include "tuner/search/search.h"

typedef enum clr_point_state { CLR_POINT_NEW, CLR_POINT_PENDING, CLR_POINT_TOLD } clr_point_state;

typedef struct clr_ledger {
    const clr_domain *domain;
    clr_search_options options; /* `shard_count` and `parallel` are at least 1 */
    uint64_t *slots;            /* a point's key, with its state in the two lowest bits */
    size_t slot_count, known;
    uint64_t **value_hashes; /* by axis and value; NULL without shards */
} clr_ledger;

void clr_ledger_init(clr_ledger *ledger, const clr_domain *domain,
                     const clr_search_options *options);
void clr_ledger_clear(clr_ledger *ledger);

/* 62 bits that stand for the point: two of a million points share them once in 1e7 searches. */
uint64_t clr_point_key(const uint32_t *point, size_t axis_count);

clr_point_state clr_ledger_state(const clr_ledger *ledger, const uint32_t *point);
void clr_ledger_set(clr_ledger *ledger, const uint32_t *point, clr_point_state state);
bool clr_ledger_in_shard(const clr_ledger *ledger, const uint32_t *point);

/* New, and this shard's. Says nothing of its validity. */
bool clr_ledger_is_open(const clr_ledger *ledger, const uint32_t *point);

/* Open and valid. */
bool clr_ledger_may_try(const clr_ledger *ledger, const uint32_t *point);

#endif
