#include "tuner/search/state/visited_set.h"

#include "support/base/alloc.h"

#include <stdlib.h>

/* Listing this many points takes a fraction of a second. */
enum { MAX_POINTS_TO_CUT = 1 << 18 };

/* Hashes each value as "NAME=VALUE", so that shards agree even if their specs differ in order. */
static uint64_t *hash_values(const clr_axis *axis)
{
    uint64_t *hashes = clr_alloc(axis->count, sizeof *hashes);
    clr_text text = {0};
    for (uint32_t i = 0; i < axis->count; i++) {
        clr_text_printf(&text, "%s=", axis->name);
        clr_value_repr(&text, &axis->values[i]);
        const char *bytes = clr_must(text.failed ? NULL : text.data);
        for (size_t at = 0; at < text.size; at++)
            hashes[i] = clr_mix(hashes[i] + (unsigned char)bytes[at]);
        clr_text_consume(&text, text.size);
    }
    clr_text_free(&text);
    return hashes;
}

static uint64_t hash_point(const clr_visited_set *visited, const uint32_t *point)
{
    uint64_t sum = 0;
    for (size_t axis = 0; axis < visited->domain->axis_count; axis++)
        sum += visited->value_hashes[axis][point[axis]];
    return clr_mix(sum);
}

static int compare_hashes(const void *a, const void *b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void cut_evenly(clr_visited_set *visited)
{
    const clr_domain *domain = visited->domain;
    uint64_t numbered = clr_domain_numbered(domain, MAX_POINTS_TO_CUT);
    if (!numbered || numbered > MAX_POINTS_TO_CUT)
        return;
    uint64_t *hashes = clr_alloc((size_t)numbered + 1, sizeof *hashes);
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    uint64_t count = 0;
    for (uint64_t i = 0; i < numbered; i++)
        if (clr_domain_point_at(domain, i, point))
            hashes[count++] = hash_point(visited, point);
    qsort(hashes, (size_t)count, sizeof *hashes, compare_hashes);
    hashes[count] = UINT64_MAX;
    uint64_t shard = visited->options.shard_index, shards = visited->options.shard_count;
    visited->is_cut = true;
    visited->first_hash = hashes[(count * shard + shards - 1) / shards];
    visited->end_hash = hashes[(count * (shard + 1) + shards - 1) / shards];
    free(point);
    free(hashes);
}

void clr_visited_set_init(clr_visited_set *visited, const clr_domain *domain,
                          const clr_search_options *options)
{
    *visited = (clr_visited_set){.domain = domain, .options = *options};
    if (!options->parallel)
        visited->options.parallel = 1;
    if (options->shard_count < 2) {
        visited->options.shard_count = 1;
        return;
    }
    visited->value_hashes = clr_alloc(domain->axis_count, sizeof *visited->value_hashes);
    for (size_t axis = 0; axis < domain->axis_count; axis++)
        visited->value_hashes[axis] = hash_values(&domain->axes[axis]);
    cut_evenly(visited);
}

void clr_visited_set_clear(clr_visited_set *visited)
{
    for (size_t axis = 0; visited->value_hashes && axis < visited->domain->axis_count; axis++)
        free(visited->value_hashes[axis]);
    free(visited->value_hashes);
    clr_map_clear(&visited->states);
}

uint64_t clr_point_key(const uint32_t *point, size_t axis_count)
{
    uint64_t key = UINT64_C(0x9E3779B97F4A7C15);
    for (size_t axis = 0; axis < axis_count; axis++)
        key = clr_mix(key + point[axis]);
    /* Keys break ties between equal times, so a change here changes what a seed searches. */
    return key & ~UINT64_C(3);
}

clr_point_state clr_visited_set_state(const clr_visited_set *visited, const uint32_t *point)
{
    uint64_t key = clr_point_key(point, visited->domain->axis_count);
    return (clr_point_state)clr_map_get(&visited->states, key);
}

void clr_visited_set_set(clr_visited_set *visited, const uint32_t *point, clr_point_state state)
{
    uint64_t key = clr_point_key(point, visited->domain->axis_count);
    clr_must(clr_map_put(&visited->states, key, state));
}

bool clr_visited_set_in_shard(const clr_visited_set *visited, const uint32_t *point)
{
    if (!visited->value_hashes)
        return true;
    uint64_t hash = hash_point(visited, point);
    return visited->is_cut ? hash >= visited->first_hash && hash < visited->end_hash
                           : hash % visited->options.shard_count == visited->options.shard_index;
}

bool clr_visited_set_is_untried(const clr_visited_set *visited, const uint32_t *point)
{
    return clr_visited_set_in_shard(visited, point) &&
           clr_visited_set_state(visited, point) == CLR_POINT_NEW;
}

bool clr_visited_set_may_try(const clr_visited_set *visited, const uint32_t *point)
{
    return clr_visited_set_is_untried(visited, point) &&
           visited->domain->contains(visited->domain->context, point);
}
