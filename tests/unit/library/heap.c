/* The linker sends our calls here (--wrap), which leaves sanitizers and drivers their own heap. */
#include "tests/unit/library/heap.h"

#include <errno.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIVE = 8192 };

static _Thread_local struct {
    bool watching;
    size_t failing, allocations, live_count;
    void *live[MAX_LIVE];
} heap;

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_realloc(void *old, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *watched_malloc(size_t size) __asm__("__wrap_malloc");
void *watched_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *watched_realloc(void *old, size_t size) __asm__("__wrap_realloc");
char *watched_strdup(const char *text) __asm__("__wrap_strdup");
void watched_free(void *block) __asm__("__wrap_free");

static bool refuse(void)
{
    if (!heap.watching || ++heap.allocations != heap.failing)
        return false;
    errno = ENOMEM;
    return true;
}

static void *track(void *block)
{
    if (heap.watching && heap.live_count == MAX_LIVE)
        abort();
    if (heap.watching && block)
        heap.live[heap.live_count++] = block;
    return block;
}

static void untrack(const void *block)
{
    for (size_t i = heap.live_count; i-- > 0;)
        if (heap.live[i] == block) {
            heap.live[i] = heap.live[--heap.live_count];
            return;
        }
}

void *watched_malloc(size_t size)
{
    return refuse() ? NULL : track(real_malloc(size));
}

void *watched_calloc(size_t count, size_t size)
{
    void *block = watched_malloc(count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *watched_realloc(void *old, size_t size)
{
    if (refuse())
        return NULL;
    untrack(old);
    return track(real_realloc(old, size));
}

char *watched_strdup(const char *text)
{
    char *copy = watched_malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

void watched_free(void *block)
{
    untrack(block);
    real_free(block);
}

void heap_watch(size_t failing)
{
    json_set_alloc_funcs(watched_malloc, watched_free);
    heap.failing = failing;
    heap.allocations = heap.live_count = 0;
    heap.watching = true;
}

heap_use heap_unwatch(void)
{
    heap.watching = false;
    return (heap_use){heap.allocations, heap.live_count};
}
