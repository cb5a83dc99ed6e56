#include "records/load/memory.h"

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

clr_shaped *clr_memory_find(clr_memory *memory, const clrec_dim *shape, size_t dim_count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < dim_count; i++)
        hash += hash_dim(shape[i].name, shape[i].value);
    clr_shaped *shaped = memory->buckets[hash % CLR_COUNT(memory->buckets)];
    while (shaped && (shaped->hash != hash || !matches(shaped->asked, shape, dim_count)))
        shaped = shaped->next;
    if (shaped)
        shaped->last_used = ++memory->clock;
    return shaped;
}

static void forget(clr_memory *memory, clr_shaped **link)
{
    clr_shaped *shaped = *link;
    *link = shaped->next;
    clr_shaped_destroy(shaped);
    memory->count--;
}

static void forget_oldest(clr_memory *memory)
{
    clr_shaped **oldest = NULL;
    for (size_t i = 0; i < CLR_COUNT(memory->buckets); i++)
        for (clr_shaped **link = &memory->buckets[i]; *link; link = &(*link)->next)
            if (!oldest || (*link)->last_used < (*oldest)->last_used)
                oldest = link;
    if (oldest)
        forget(memory, oldest);
}

void clr_memory_add(clr_memory *memory, clr_shaped *shaped, json_t *asked, size_t most)
{
    if (memory->count >= most)
        forget_oldest(memory);
    const char *name;
    json_t *value;
    json_object_foreach (asked, name, value)
        shaped->hash += hash_dim(name, json_integer_value(value));
    clr_shaped **bucket = &memory->buckets[shaped->hash % CLR_COUNT(memory->buckets)];
    shaped->asked = json_incref(asked);
    shaped->last_used = ++memory->clock;
    shaped->next = *bucket;
    *bucket = shaped;
    memory->count++;
}

void clr_memory_clear(clr_memory *memory)
{
    for (size_t i = 0; i < CLR_COUNT(memory->buckets); i++)
        while (memory->buckets[i])
            forget(memory, &memory->buckets[i]);
}
