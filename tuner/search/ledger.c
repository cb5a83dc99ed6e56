#include "tuner/search/ledger.h"

#include "probe/sys/alloc.h"

#include <stdlib.h>

#define STATE_BITS UINT64_C(3)

/* From the name and the value, so that shards agree even if their specs list them differently. */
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

void clr_ledger_init(clr_ledger *ledger, const clr_domain *domain,
                     const clr_search_options *options)
{
    *ledger = (clr_ledger){.domain = domain, .options = *options, .slot_count = 256};
    ledger->slots = clr_alloc(ledger->slot_count, sizeof *ledger->slots);
    if (!options->parallel)
        ledger->options.parallel = 1;
    if (options->shard_count < 2) {
        ledger->options.shard_count = 1;
        return;
    }
    ledger->value_hashes = clr_alloc(domain->axis_count, sizeof *ledger->value_hashes);
    for (size_t axis = 0; axis < domain->axis_count; axis++)
        ledger->value_hashes[axis] = hash_values(&domain->axes[axis]);
}

void clr_ledger_clear(clr_ledger *ledger)
{
    for (size_t axis = 0; ledger->value_hashes && axis < ledger->domain->axis_count; axis++)
        free(ledger->value_hashes[axis]);
    free(ledger->value_hashes);
    free(ledger->slots);
}

uint64_t clr_point_key(const uint32_t *point, size_t axis_count)
{
    uint64_t key = UINT64_C(0x9E3779B97F4A7C15);
    for (size_t axis = 0; axis < axis_count; axis++)
        key = clr_mix(key + point[axis]);
    return key & ~STATE_BITS;
}

static uint64_t *find_slot(const clr_ledger *ledger, uint64_t key)
{
    size_t mask = ledger->slot_count - 1;
    size_t at = (size_t)(key >> 2) & mask;
    while (ledger->slots[at] && (ledger->slots[at] & ~STATE_BITS) != key)
        at = (at + 1) & mask;
    return &ledger->slots[at];
}

static void double_slots(clr_ledger *ledger)
{
    uint64_t *old = ledger->slots;
    size_t old_count = ledger->slot_count;
    ledger->slot_count *= 2;
    ledger->slots = clr_alloc(ledger->slot_count, sizeof *old);
    for (size_t i = 0; i < old_count; i++)
        if (old[i])
            *find_slot(ledger, old[i] & ~STATE_BITS) = old[i];
    free(old);
}

clr_point_state clr_ledger_state(const clr_ledger *ledger, const uint32_t *point)
{
    uint64_t key = clr_point_key(point, ledger->domain->axis_count);
    return (clr_point_state)(*find_slot(ledger, key) & STATE_BITS);
}

void clr_ledger_set(clr_ledger *ledger, const uint32_t *point, clr_point_state state)
{
    uint64_t key = clr_point_key(point, ledger->domain->axis_count);
    uint64_t *slot = find_slot(ledger, key);
    ledger->known += !*slot;
    *slot = key | (uint64_t)state;
    if (ledger->known > ledger->slot_count / 3 * 2)
        double_slots(ledger);
}

bool clr_ledger_in_shard(const clr_ledger *ledger, const uint32_t *point)
{
    if (!ledger->value_hashes)
        return true;
    uint64_t sum = 0;
    for (size_t axis = 0; axis < ledger->domain->axis_count; axis++)
        sum += ledger->value_hashes[axis][point[axis]];
    return clr_mix(sum) % ledger->options.shard_count == ledger->options.shard_index;
}

bool clr_ledger_is_open(const clr_ledger *ledger, const uint32_t *point)
{
    return clr_ledger_in_shard(ledger, point) && clr_ledger_state(ledger, point) == CLR_POINT_NEW;
}

bool clr_ledger_may_try(const clr_ledger *ledger, const uint32_t *point)
{
    return clr_ledger_is_open(ledger, point) &&
           ledger->domain->contains(ledger->domain->context, point);
}
