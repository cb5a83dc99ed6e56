#include "records/load/shape_cache.h"

#include "records/base/random.h"

#include <string.h>

/* A shape's hash is the sum of these, so the order of its variables does not count. */
static uint64_t hash_dim(const char *name, int64_t value)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001B3);
    return clr_mix(clr_mix(hash) + (uint64_t)value);
}

static bool matches(json_t *asked, const clrec_dim *shape, size_t dim_count)
{
    if (json_object_size(asked) != dim_count)
        return false;
    const char *name;
    json_t *value;
    json_object_foreach (asked, name, value) {
        size_t i = 0;
        while (i < dim_count && strcmp(shape[i].name, name) != 0)
            i++;
        if (i == dim_count || !json_is_integer(value) ||
            json_integer_value(value) != shape[i].value)
            return false;
    }
    return true;
}

static clr_shape_plan *as_list(uint64_t value)
{
    return (clr_shape_plan *)(uintptr_t)value; /* NOLINT(performance-no-int-to-ptr) */
}

clr_shape_plan *clr_shape_cache_find(clr_shape_cache *cache, const clrec_dim *shape,
                                     size_t dim_count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < dim_count; i++)
        hash += hash_dim(shape[i].name, shape[i].value);
    clr_shape_plan *found = as_list(clr_map_get(&cache->by_hash, hash));
    while (found && !matches(found->asked, shape, dim_count))
        found = found->next;
    if (found)
        found->last_used = ++cache->clock;
    return found;
}

static void evict(clr_shape_cache *cache, clr_shape_plan *victim)
{
    clr_map_slot *slot = clr_map_slot_of(&cache->by_hash, victim->hash);
    clr_shape_plan *first = as_list(slot->value), **link = &first;
    while (*link != victim)
        link = &(*link)->next;
    *link = victim->next;
    if (first)
        slot->value = (uintptr_t)first;
    else
        clr_map_remove(&cache->by_hash, victim->hash);
    clr_shape_plan_destroy(victim);
    cache->count--;
}

static void evict_oldest(clr_shape_cache *cache)
{
    clr_shape_plan *oldest = NULL;
    for (size_t i = 0; i < cache->by_hash.capacity; i++)
        for (clr_shape_plan *at = as_list(cache->by_hash.slots[i].value); at; at = at->next)
            if (!oldest || at->last_used < oldest->last_used)
                oldest = at;
    if (oldest)
        evict(cache, oldest);
}

bool clr_shape_cache_add(clr_shape_cache *cache, clr_shape_plan *shape_plan, json_t *asked,
                         size_t max_count)
{
    const char *name;
    json_t *value;
    json_object_foreach (asked, name, value)
        shape_plan->hash += hash_dim(name, json_integer_value(value));
    shape_plan->next = as_list(clr_map_get(&cache->by_hash, shape_plan->hash));
    if (!clr_map_put(&cache->by_hash, shape_plan->hash, (uintptr_t)shape_plan))
        return false;
    shape_plan->asked = json_incref(asked);
    shape_plan->last_used = ++cache->clock;
    /* Evicts last, so that a failure above leaves the plan's current shape alive. */
    if (++cache->count > max_count)
        evict_oldest(cache);
    return true;
}

void clr_shape_cache_clear(clr_shape_cache *cache)
{
    for (size_t i = 0; i < cache->by_hash.capacity; i++)
        for (clr_shape_plan *at = as_list(cache->by_hash.slots[i].value), *next; at; at = next) {
            next = at->next;
            clr_shape_plan_destroy(at);
        }
    clr_map_clear(&cache->by_hash);
    cache->count = 0;
}
