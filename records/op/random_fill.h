/*
 * Draws the numbers of a random fill, for fill.c. Each depends only on the seed and its index, so
 * parts can be drawn in any order, or at once, and give the same bytes.
 */
#ifndef CLR_RECORDS_OP_RANDOM_FILL_H
#define CLR_RECORDS_OP_RANDOM_FILL_H

#include "records/op/fill.h"

typedef struct clr_random_fill {
    const clr_type *type; /* of one scalar */
    double low, high;
    uint64_t seed;
    clr_draw draw;
    unsigned char *out; /* scalar 0 */
    size_t stride;      /* in bytes, from one scalar to the next */
} clr_random_fill;

/* Writes scalars `first` to `end` - 1 of a clr_random_fill. False if one does not fit its type. */
bool clr_random_fill_part(const void *random_fill, size_t first, size_t end);

#endif
