#include "records/base/map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

static bool grow(clr_map *map)
{
    clr_map larger = {.count = map->count};
    larger.capacity = map->capacity ? 2 * map->capacity : FIRST_CAPACITY;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].value)
            *clr_map_slot_of(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

clr_map *clr_map_put(clr_map *map, uint64_t key, uint64_t value)
{
    if (!clr_map_get(map, key)) {
        /* Linear probing stays short while a third of the slots are free. */
        if (3 * (map->count + 1) > 2 * map->capacity && !grow(map))
            return NULL;
        map->count++;
    }
    *clr_map_slot_of(map, key) = (clr_map_slot){key, value};
    return map;
}

void clr_map_remove(clr_map *map, uint64_t key)
{
    if (!clr_map_get(map, key))
        return;
    clr_map_slot *freed = clr_map_slot_of(map, key);
    freed->value = 0;
    map->count--;
    /* A look-up stops at a free slot, so the entries behind the new gap are placed again. */
    size_t mask = map->capacity - 1;
    for (size_t at = ((size_t)(freed - map->slots) + 1) & mask; map->slots[at].value;
         at = (at + 1) & mask) {
        clr_map_slot moved = map->slots[at];
        map->slots[at].value = 0;
        *clr_map_slot_of(map, moved.key) = moved;
    }
}

void clr_map_clear(clr_map *map)
{
    free(map->slots);
    *map = (clr_map){0};
}
