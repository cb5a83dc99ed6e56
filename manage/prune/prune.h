/*
 * Removes the files and trials that no record needs, for `clrecords prune`.
 *
 * It plans every removal before it makes any, and removes nothing if damage leaves it unsure what
 * is needed. A file goes before the files that it names, so an interrupted prune leaves a valid
 * store.
 */
#ifndef CLR_MANAGE_PRUNE_PRUNE_H
#define CLR_MANAGE_PRUNE_PRUNE_H

#include "records/store/store.h"

typedef enum clr_pruned_trials {
    CLR_PRUNE_NO_TRIALS,
    CLR_PRUNE_STALE_TRIALS, /* those of a version of the operation older than its record's */
    CLR_PRUNE_ALL_TRIALS
} clr_pruned_trials;

typedef struct clr_prune_options {
    bool dry_run;
    bool learned; /* also the binaries that `clrecords exec` learned */
    bool damaged; /* also damaged files and lines, and records that have lost their source */
    clr_pruned_trials trials;
} clr_prune_options;

/*
 * Unless it is a dry run, the caller must have claimed the store. *removals is [{"path", "reason",
 * "bytes"}], which the caller releases, also on failure.
 */
CLR_CHECKED clrec_status clr_prune(clr_store *store, const clr_prune_options *options,
                                   json_t **removals, clrec_error *error);

#endif
