/*
 * The project's hash table: 64-bit keys to 64-bit values, in 16 bytes a slot.
 *
 * A caller with a longer key hashes it first. It then either accepts the rare collision, or keeps a
 * list of the entries that share a hash. A value of 0 means "absent", so store a pointer, or a
 * number plus one. The table never aborts, which lets the library and the layer use it. It has no
 * lock of its own.
 */
#ifndef CLR_RECORDS_BASE_MAP_H
#define CLR_RECORDS_BASE_MAP_H

#include "records/base/error.h"
#include "records/base/random.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct clr_map_slot {
    uint64_t key, value;
} clr_map_slot;

/* A zeroed struct is empty. To visit every entry, read the `capacity` slots that have a value. */
typedef struct clr_map {
    clr_map_slot *slots;
    size_t count, capacity; /* the capacity is 0 or a power of two */
} clr_map;

/* The slot that holds the key, or the free one where it would go. The capacity must not be 0. */
static inline clr_map_slot *clr_map_slot_of(const clr_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1, at = (size_t)clr_mix(key) & mask;
    while (map->slots[at].value && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

/* The key's value, or 0. Inline, since counting a space looks up millions of keys. */
static inline uint64_t clr_map_get(const clr_map *map, uint64_t key)
{
    return map->count ? clr_map_slot_of(map, key)->value : 0;
}

/*
 * Sets the key's value, which must not be 0. Returns `map`, or NULL with the table unchanged if
 * memory ran out. Replacing a value never fails.
 */
CLR_CHECKED clr_map *clr_map_put(clr_map *map, uint64_t key, uint64_t value);

/* Does nothing if the key is absent. */
void clr_map_remove(clr_map *map, uint64_t key);

/* Frees the slots and leaves the table empty. */
void clr_map_clear(clr_map *map);

#endif
