/*
 * Watches the allocations that this thread makes in records/ and Jansson. Tests use it to count
 * them, to make a chosen one fail, and to find leaks.
 */
#ifndef CLR_TESTS_UNIT_LIBRARY_HEAP_H
#define CLR_TESTS_UNIT_LIBRARY_HEAP_H

#include <stddef.h>

typedef struct heap_use {
    size_t allocations, leaked;
} heap_use;

/* Allocation number `failing`, from 1, fails. With 0 none does. */
void heap_watch(size_t failing);
heap_use heap_unwatch(void);

#endif
