#include "tuner/pool/digest_map.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

struct clr_digest_map_entry {
    uint64_t key; /* 0 for a free entry */
    uint64_t value;
};

static uint64_t shorten(const clr_digest *key)
{
    char digits[17] = "";
    uint64_t number = strtoull(memcpy(digits, key->hex, 16), NULL, 16);
    return number ? number : 1;
}

static struct clr_digest_map_entry *place_of(const clr_digest_map *table, uint64_t key)
{
    size_t at = (size_t)key & (table->capacity - 1);
    while (table->entries[at].key && table->entries[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

uint64_t clr_digest_map_get(const clr_digest_map *table, const clr_digest *key)
{
    return table->count ? place_of(table, shorten(key))->value : 0;
}

void clr_digest_map_put(clr_digest_map *table, const clr_digest *key, uint64_t value)
{
    if (2 * table->count >= table->capacity) {
        clr_digest_map old = *table;
        table->capacity = old.capacity ? 2 * old.capacity : 64;
        table->entries = clr_alloc(table->capacity, sizeof *table->entries);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i].key)
                *place_of(table, old.entries[i].key) = old.entries[i];
        free(old.entries);
    }
    uint64_t short_key = shorten(key);
    struct clr_digest_map_entry *entry = place_of(table, short_key);
    table->count += !entry->key;
    *entry = (struct clr_digest_map_entry){short_key, value};
}

void clr_digest_map_free(clr_digest_map *table)
{
    free(table->entries);
    *table = (clr_digest_map){0};
}
