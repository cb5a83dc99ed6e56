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

clr_shape_plan *clr_shape_cache_find(clr_shape_cache *memory, const clrec_dim *shape,
                                     size_t dim_count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < dim_count; i++)
        hash += hash_dim(shape[i].name, shape[i].value);
    clr_shape_plan *shape_plan = memory->buckets[hash % CLR_COUNT(memory->buckets)];
    while (shape_plan &&
           (shape_plan->hash != hash || !matches(shape_plan->asked, shape, dim_count)))
        shape_plan = shape_plan->next;
    if (shape_plan)
        shape_plan->last_used = ++memory->clock;
    return shape_plan;
}

static void forget(clr_shape_cache *memory, clr_shape_plan **link)
{
    clr_shape_plan *shape_plan = *link;
    *link = shape_plan->next;
    clr_shape_plan_destroy(shape_plan);
    memory->count--;
}

static void forget_oldest(clr_shape_cache *memory)
{
    clr_shape_plan **oldest = NULL;
    for (size_t i = 0; i < CLR_COUNT(memory->buckets); i++)
        for (clr_shape_plan **link = &memory->buckets[i]; *link; link = &(*link)->next)
            if (!oldest || (*link)->last_used < (*oldest)->last_used)
                oldest = link;
    if (oldest)
        forget(memory, oldest);
}

void clr_shape_cache_add(clr_shape_cache *memory, clr_shape_plan *shape_plan, json_t *asked,
                         size_t most)
{
    if (memory->count >= most)
        forget_oldest(memory);
    const char *name;
    json_t *value;
    json_object_foreach (asked, name, value)
        shape_plan->hash += hash_dim(name, json_integer_value(value));
    clr_shape_plan **bucket = &memory->buckets[shape_plan->hash % CLR_COUNT(memory->buckets)];
    shape_plan->asked = json_incref(asked);
    shape_plan->last_used = ++memory->clock;
    shape_plan->next = *bucket;
    *bucket = shape_plan;
    memory->count++;
}

void clr_shape_cache_clear(clr_shape_cache *memory)
{
    for (size_t i = 0; i < CLR_COUNT(memory->buckets); i++)
        while (memory->buckets[i])
            forget(memory, &memory->buckets[i]);
}
