#include "tuner/search/shuffle.h"

/*
 * If a domain cannot number its valid points but has at most this many points in all, those are
 * permuted and the invalid ones skipped.
 */
#define MAX_FILTERED 0x1p22

void clr_shuffle_init(clr_shuffle *shuffle, const clr_visited_set *visited)
{
    const clr_domain *domain = visited->domain;
    *shuffle = (clr_shuffle){.visited = visited,
                             .random = {visited->options.seed},
                             .count = clr_domain_numbered(domain, MAX_FILTERED),
                             .half_bits = 2,
                             .ended = domain->valid <= 0};
    for (size_t i = 0; i < CLR_COUNT(shuffle->round_keys); i++)
        shuffle->round_keys[i] = clr_random_next(&shuffle->random);
    while (shuffle->half_bits < 32 && shuffle->count >> 2 * shuffle->half_bits)
        shuffle->half_bits++;
}

/*
 * A Feistel network permutes a range whose size is a power of four. Applying it again until the
 * result is under `count` (cycle walking) permutes the smaller range.
 */
static uint64_t permute(const clr_shuffle *shuffle, uint64_t index)
{
    uint64_t mask = (UINT64_C(1) << shuffle->half_bits) - 1;
    do {
        uint64_t left = index >> shuffle->half_bits, right = index & mask;
        for (size_t i = 0; i < CLR_COUNT(shuffle->round_keys); i++) {
            uint64_t mixed = left ^ (clr_mix(right + shuffle->round_keys[i]) & mask);
            left = right;
            right = mixed;
        }
        index = left << shuffle->half_bits | right;
    } while (index >= shuffle->count);
    return index;
}

static bool next_permuted(clr_shuffle *shuffle, uint32_t *point)
{
    while (shuffle->position < shuffle->count) {
        uint64_t index = permute(shuffle, shuffle->position++);
        if (clr_domain_point_at(shuffle->visited->domain, index, point) &&
            clr_visited_set_is_untried(shuffle->visited, point))
            return true;
    }
    return false;
}

static bool next_drawn(clr_shuffle *shuffle, uint32_t *point)
{
    const clr_visited_set *visited = shuffle->visited;
    /* The chance that so many draws all miss a single remaining point is e^-20. */
    uint64_t draws = 20 * ((uint64_t)visited->states.count + 50) * visited->options.shard_count;
    while (draws-- && visited->domain->sample(visited->domain->context, &shuffle->random, point))
        if (clr_visited_set_is_untried(visited, point))
            return true;
    return false;
}

bool clr_shuffle_next(clr_shuffle *shuffle, uint32_t *point)
{
    if (!shuffle->ended)
        shuffle->ended = !(shuffle->count ? next_permuted : next_drawn)(shuffle, point);
    return !shuffle->ended;
}
