/*
 * Allocation for the programs, which stop with a message when memory runs out: every finished
 * trial is already on disk. The library and the layer live in other people's processes and must
 * not use this.
 */
#ifndef CLR_SUPPORT_BASE_ALLOC_H
#define CLR_SUPPORT_BASE_ALLOC_H

#include <stddef.h>

/* Passes on the result of any allocating call, unless it is NULL. */
__attribute__((returns_nonnull)) void *clr_must(void *pointer);

/* Zeroed. */
__attribute__((returns_nonnull)) void *clr_alloc(size_t count, size_t size);

/* Makes room for element number `count` in an array that only ever grew through this function. */
__attribute__((returns_nonnull)) void *clr_grow(void *array, size_t count, size_t size);

#endif
