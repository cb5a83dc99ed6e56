/*
 * An arena: memory that is allocated in pieces and freed all at once. Parsed operations,
 * expressions and launches keep their many small parts in one, so that a failure halfway needs no
 * clean-up. Pieces never move. A zeroed struct is an empty arena.
 */
#ifndef CLR_RECORDS_BASE_ARENA_H
#define CLR_RECORDS_BASE_ARENA_H

#include <stddef.h>

typedef struct clr_arena {
    struct clr_arena_block *newest;
    size_t used_bytes; /* handed out so far, for callers that enforce a limit */
} clr_arena;

/* Zeroed and aligned for any type. NULL if memory ran out or the size overflows. */
void *clr_arena_alloc(clr_arena *arena, size_t count, size_t size);

/* A NUL-terminated copy of `size` bytes, or NULL. */
char *clr_arena_copy(clr_arena *arena, const char *text, size_t size);

/* Forgets every piece but keeps one block, so that a loop that resets allocates nothing. */
void clr_arena_reset(clr_arena *arena);

void clr_arena_free(clr_arena *arena);

#endif
