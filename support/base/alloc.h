/*
 * Allocation for the command-line programs, which stop with a message when memory runs out. Nothing
 * is lost by that, since every finished trial is already on disk.
 *
 * libclrecords and the layer live in other people's processes. They must not call this, nor any
 * function that does.
 */
#ifndef CLR_SUPPORT_BASE_ALLOC_H
#define CLR_SUPPORT_BASE_ALLOC_H

#include <stddef.h>

/* Returns `pointer`, the result of any allocating call. Ends the program if it is NULL. */
__attribute__((returns_nonnull)) void *clr_must(void *pointer);

/* A zeroed array, which the caller frees. */
__attribute__((returns_nonnull)) void *clr_alloc(size_t count, size_t size);

/* Makes room for element number `count` in an array that only ever grew through this function. */
__attribute__((returns_nonnull)) void *clr_grow(void *array, size_t count, size_t size);

#endif
