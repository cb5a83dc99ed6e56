/*
 * Shares a long loop among this process's cores, for passes over large test data. The threads end
 * with the call, so the process is free to fork at any other time.
 */
#ifndef CLR_SUPPORT_PROCESS_PARALLEL_H
#define CLR_SUPPORT_PROCESS_PARALLEL_H

#include <stdbool.h>
#include <stddef.h>

/* Does items `first` to `end` - 1. */
typedef bool clr_loop_part(const void *context, size_t first, size_t end);

/*
 * Covers `count` items of about a nanosecond each, such as bytes or scalars, in parts of
 * `part_size`. True if every part gave true; after one that does not, others may be left out.
 */
bool clr_parallel_for_parts_of(size_t part_size, size_t count, clr_loop_part *part,
                               const void *context);

/* The same, where any size of part will do. */
bool clr_parallel_for(size_t count, clr_loop_part *part, const void *context);

#endif
