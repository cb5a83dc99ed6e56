/*
 * Reads one journal file line by line, in constant memory. It reports damaged lines and goes on.
 * Merging, pruning and verifying use it, because they work on files; other callers use journal.h.
 */
#ifndef CLR_MANAGE_JOURNAL_READER_H
#define CLR_MANAGE_JOURNAL_READER_H

#include "manage/journal/line.h"
#include "records/store/store.h"

typedef clrec_status (*clr_line_visitor)(void *context, const clr_line *line, clrec_error *error);

/* Visits the intact lines. Damage goes to `sink`, which may be NULL; a missing file is empty. */
CLR_CHECKED clrec_status clr_journal_read_file(clr_store *store, const char *path,
                                               clr_line_visitor visit, void *context,
                                               const clr_damage_sink *sink, clrec_error *error);

#endif
