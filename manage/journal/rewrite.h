/*
 * A set of journal lines in memory, from which merging and pruning write a file anew. A line is
 * copied byte for byte, so its checksum holds and keys from later releases survive.
 */
#ifndef CLR_MANAGE_JOURNAL_REWRITE_H
#define CLR_MANAGE_JOURNAL_REWRITE_H

#include "manage/journal/reader.h"

/* A zeroed struct is empty. */
typedef struct clr_line_set {
    struct clr_kept_line *lines;
    size_t count;
    clr_arena arena;
} clr_line_set;

/* A clr_line_visitor whose context is the set. */
clrec_status clr_line_set_add(void *set, const clr_line *line, clrec_error *error);

/* Puts the lines in their writer's order and drops repeats. */
void clr_line_set_sort(clr_line_set *set);

/* Replaces the file in one step, or removes it if the set is empty. */
CLR_CHECKED clrec_status clr_line_set_write(const clr_line_set *set, clr_store *store,
                                            const char *path, clrec_error *error);
void clr_line_set_clear(clr_line_set *set);

#endif
