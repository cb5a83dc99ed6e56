#include "records/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BLOCK_BYTES = 4096, LARGEST_STEP_BYTES = 1 << 20 };

struct clr_arena_block {
    struct clr_arena_block *older;
    size_t size, used;
    alignas(max_align_t) unsigned char data[];
};

void *clr_arena_alloc(clr_arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    size_t bytes = (count * size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct clr_arena_block *block = arena->newest;
    if (!block || block->size - block->used < bytes) {
        size_t step = block ? block->size : SMALLEST_BLOCK_BYTES / 2;
        step = step < LARGEST_STEP_BYTES ? 2 * step : LARGEST_STEP_BYTES;
        size_t capacity = bytes > step ? bytes : step;
        block = malloc(sizeof *block + capacity);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->size = capacity;
        block->used = 0;
        arena->newest = block;
    }
    void *piece = block->data + block->used;
    block->used += bytes;
    arena->used_bytes += bytes;
    return memset(piece, 0, bytes);
}

char *clr_arena_copy(clr_arena *arena, const char *text, size_t size)
{
    char *copy = clr_arena_alloc(arena, size + 1, 1);
    if (copy && size)
        memcpy(copy, text, size);
    return copy;
}

static void free_blocks(struct clr_arena_block *block)
{
    while (block) {
        struct clr_arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void clr_arena_reset(clr_arena *arena)
{
    arena->used_bytes = 0;
    if (!arena->newest)
        return;
    free_blocks(arena->newest->older);
    arena->newest->older = NULL;
    arena->newest->used = 0;
}

void clr_arena_free(clr_arena *arena)
{
    free_blocks(arena->newest);
    *arena = (clr_arena){0};
}
