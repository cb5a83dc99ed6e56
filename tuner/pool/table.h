/* A hash table from digests to numbers, 16 bytes an entry. A zeroed struct is empty. */
#ifndef CLR_POOL_TABLE_H
#define CLR_POOL_TABLE_H

#include "records/base/hash.h"

typedef struct clr_table {
    struct clr_table_entry *entries;
    size_t count, capacity;
} clr_table;

/* Only the first 64 bits of a key count. Gives 0 for a key that is not there. */
uint64_t clr_table_get(const clr_table *table, const clr_digest *key);
void clr_table_put(clr_table *table, const clr_digest *key, uint64_t value);
void clr_table_free(clr_table *table);

#endif
