/* A hash table from digests to numbers, 16 bytes an entry. A zeroed struct is empty. */
#ifndef CLR_TUNER_POOL_DIGEST_MAP_H
#define CLR_TUNER_POOL_DIGEST_MAP_H

#include "records/base/hash.h"

typedef struct clr_digest_map {
    struct clr_digest_map_entry *entries;
    size_t count, capacity;
} clr_digest_map;

/* Only the first 64 bits of a key count. Gives 0 for a key that is not there. */
uint64_t clr_digest_map_get(const clr_digest_map *table, const clr_digest *key);
void clr_digest_map_put(clr_digest_map *table, const clr_digest *key, uint64_t value);
void clr_digest_map_free(clr_digest_map *table);

#endif
