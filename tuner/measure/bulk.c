#include "tuner/measure/bulk.h"

#include "records/op/fill.h"
#include "support/process/parallel.h"

#include <string.h>

typedef struct operands {
    unsigned char *to;
    const unsigned char *a, *b;
    unsigned scalar_bytes;
} operands;

static bool copy_part(const void *context, size_t first, size_t end)
{
    const operands *on = context;
    memcpy(on->to + first, on->a + first, end - first);
    return true;
}

void clr_bulk_copy(unsigned char *to, const unsigned char *from, size_t bytes)
{
    clr_parallel_for(bytes, copy_part, &(operands){.to = to, .a = from});
}

static bool poison_part(const void *context, size_t first, size_t end)
{
    const operands *on = context;
    clr_pattern_fill(on->to + first, end - first, CLR_POISON, first);
    return true;
}

void clr_bulk_poison(unsigned char *to, size_t bytes)
{
    clr_parallel_for(bytes, poison_part, &(operands){.to = to});
}

static bool invert_part(const void *context, size_t first, size_t end)
{
    unsigned char *to = ((const operands *)context)->to;
    for (size_t at = first; at < end; at++)
        to[at] ^= 0xFF;
    return true;
}

void clr_bulk_invert(unsigned char *to, size_t bytes)
{
    clr_parallel_for(bytes, invert_part, &(operands){.to = to});
}

/* A macro, because only a loop over the scalars' own width vectorises. */
#define FIND_EQUAL(word)                                   \
    for (size_t i = first; i < end; i++) {                 \
        word ours, theirs;                                 \
        memcpy(&ours, a + i * sizeof ours, sizeof ours);   \
        memcpy(&theirs, b + i * sizeof ours, sizeof ours); \
        equal_flags |= ours == theirs;                     \
    }

static bool part_differs(const void *context, size_t first, size_t end)
{
    const operands *on = context;
    const unsigned char *a = on->a, *b = on->b;
    int equal_flags = 0;
    if (on->scalar_bytes == 1) {
        FIND_EQUAL(uint8_t)
    } else if (on->scalar_bytes == 2) {
        FIND_EQUAL(uint16_t)
    } else if (on->scalar_bytes == 4) {
        FIND_EQUAL(uint32_t)
    } else {
        FIND_EQUAL(uint64_t)
    }
    return !equal_flags;
}

bool clr_bulk_all_differ(const unsigned char *a, const unsigned char *b, size_t bytes,
                         unsigned scalar_bytes)
{
    return clr_parallel_for(bytes / scalar_bytes, part_differs,
                            &(operands){.a = a, .b = b, .scalar_bytes = scalar_bytes});
}
