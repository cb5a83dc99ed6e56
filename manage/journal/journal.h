/*
 * Journals keep every trial of a named operation, one line each. The session appends to them;
 * resuming, reports and exports read them. Each writer has a file of its own and only appends, so
 * nobody needs a lock and a crash tears at most the last line.
 */
#ifndef CLR_MANAGE_JOURNAL_JOURNAL_H
#define CLR_MANAGE_JOURNAL_JOURNAL_H

#include "manage/journal/trial.h"
#include "records/store/store.h"

typedef struct clr_journal clr_journal;

/* The file appears with the first trial. */
CLR_CHECKED clrec_status clr_journal_open(clr_store *store, const char *name, clr_journal **journal,
                                          clrec_error *error);

/* The line survives the process from now on, and is synced to the disk within about a second. */
CLR_CHECKED clrec_status clr_journal_append(clr_journal *journal, const clr_trial *trial,
                                            clrec_error *error);
void clr_journal_close(clr_journal *journal);

/* The trial is only valid during the call. A failure ends the reading. */
typedef clrec_status (*clr_trial_visitor)(void *context, const char *name, const clr_trial *trial,
                                          clrec_error *error);

/*
 * Streams the trials of `name` (NULL for all) in constant memory. A variant can appear more than
 * once. A torn last line is dropped; any other bad line goes to `sink`, which may be NULL.
 */
CLR_CHECKED clrec_status clr_journal_read(clr_store *store, const char *name,
                                          clr_trial_visitor visit, void *context,
                                          const clr_damage_sink *sink, clrec_error *error);

/* The same, much faster, for a caller that needs no trial that succeeded. Damage is not reported.
 */
CLR_CHECKED clrec_status clr_journal_read_failures(clr_store *store, const char *name,
                                                   clr_trial_visitor visit, void *context,
                                                   clrec_error *error);

#endif
