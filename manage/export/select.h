/*
 * Selects a store's records and trials by --name, --shape and --model. `clrecords list`, `show` and
 * `export` all filter through here, so the options mean the same in each. Nothing here changes the
 * store. Damaged files are skipped and reported to the sink.
 */
#ifndef CLR_MANAGE_EXPORT_SELECT_H
#define CLR_MANAGE_EXPORT_SELECT_H

#include "manage/journal/journal.h"
#include "records/store/record.h"

/* A NULL member matches everything. */
typedef struct clr_selection {
    const char *name;
    const json_t *shapes; /* an array of objects, each of which may give only some variables */
    const char *model;    /* part of the device's name, or the first 8 or more digits of its key */
} clr_selection;

/* Tests the model and the shape only. The name selects a folder, before anything is read. */
bool clr_selection_has(const clr_selection *selection, const clr_identity *identity,
                       const json_t *shape);

/* Lists the selected records. An empty list is no failure. */
CLR_CHECKED clrec_status clr_select_records(clr_store *store, const clr_selection *selection,
                                            const clr_damage_sink *sink, clr_record_list *list,
                                            clrec_error *error);

/*
 * The same for records that are to be shipped. They are reviewed in memory, since release 1 left
 * its refutations in the journals. Each that is not served goes to `withdrawn` and not on the list,
 * which the caller clears even after a failure.
 */
CLR_CHECKED clrec_status clr_select_served(clr_store *store, const clr_selection *selection,
                                           const clr_damage_sink *sink,
                                           void (*withdrawn)(const clr_record *),
                                           clr_record_list *list, clrec_error *error);

/* Calls `visit` for each selected trial. */
CLR_CHECKED clrec_status clr_select_trials(clr_store *store, const clr_selection *selection,
                                           clr_trial_visitor visit, void *context,
                                           const clr_damage_sink *sink, clrec_error *error);

/*
 * Finds the next name and model, from list->items[*at] on, that has records of two different
 * sources or sets of options, and gives one of each. False if there is no more.
 */
bool clr_find_mixed_sources(clr_store *store, const clr_record_list *list, size_t *at,
                            const clr_record **a, const clr_record **b);

/* Fails with CLREC_NOT_FOUND, saying what the store has instead. `what` is "record" or "trial". */
clrec_status clr_fail_unselected(clr_store *store, const clr_selection *selection, const char *what,
                                 clrec_error *error);

#endif
