/*
 * Seeded random numbers (SplitMix64), for searches and test data, and clr_mix for hashing integers.
 * A seed must give the same sequence on every machine and in every release: workers on different
 * hosts fill their buffers from it.
 */
#ifndef CLR_RECORDS_BASE_RANDOM_H
#define CLR_RECORDS_BASE_RANDOM_H

#include <stdint.h>

typedef struct clr_random {
    uint64_t state; /* the seed, to begin with */
} clr_random;

static inline uint64_t clr_mix(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    x = (x ^ x >> 27) * UINT64_C(0x94D049BB133111EB);
    return x ^ x >> 31;
}

/* A seed's generator as it is after that many draws. */
static inline clr_random clr_random_after(uint64_t seed, uint64_t draws)
{
    return (clr_random){seed + draws * UINT64_C(0x9E3779B97F4A7C15)};
}

static inline uint64_t clr_random_next(clr_random *random)
{
    *random = clr_random_after(random->state, 1);
    return clr_mix(random->state);
}

/* Uniform on [0, bound), for a bound above 0. */
static inline uint64_t clr_random_below(clr_random *random, uint64_t bound)
{
    uint64_t biased_below = (0 - bound) % bound;
    uint64_t draw;
    do
        draw = clr_random_next(random);
    while (draw < biased_below);
    return draw % bound;
}

/* Uniform on [0, 1). */
static inline double clr_random_unit(clr_random *random)
{
    return (double)(clr_random_next(random) >> 11) * 0x1p-53;
}

#endif
