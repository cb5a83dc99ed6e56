/*
 * Steps through the valid points in a seeded random order, in constant memory. The random and
 * exhaustive strategies are built on it, and the model falls back on it.
 *
 * The order is a keyed permutation of the points' numbers. A large domain that cannot number its
 * points is sampled instead, and repeats are skipped. Either way the order depends on the seed and
 * the domain alone, so a resumed search carries on where it stopped.
 */
#ifndef CLR_TUNER_SEARCH_SHUFFLE_H
#define CLR_TUNER_SEARCH_SHUFFLE_H

#include "tuner/search/state/visited_set.h"

typedef struct clr_shuffle {
    const clr_visited_set *visited;
    clr_random random;
    uint64_t round_keys[6];
    unsigned half_bits;
    uint64_t count, position; /* of the permutation; a count of 0 means that points are drawn */
    bool ended;
} clr_shuffle;

void clr_shuffle_init(clr_shuffle *shuffle, const clr_visited_set *visited);

/* The next valid point that is untried and in this shard. False at the end. */
bool clr_shuffle_next(clr_shuffle *shuffle, uint32_t *point);

#endif
