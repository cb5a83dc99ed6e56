#include "support/base/alloc.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void *clr_must(void *pointer)
{
    if (!pointer) {
        fputs("error: out of memory\n", stderr);
        _exit(1);
    }
    return pointer;
}

void *clr_alloc(size_t count, size_t size)
{
    return clr_must(calloc(count ? count : 1, size ? size : 1));
}

void *clr_grow(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (array && (count & (count - 1)))
        return array;
    size_t capacity = count ? 2 * count : 1;
    return clr_must(capacity > SIZE_MAX / size ? NULL : realloc(array, capacity * size));
}
