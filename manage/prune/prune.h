/* Removing what no record needs. */
#ifndef CLR_MANAGE_PRUNE_PRUNE_H
#define CLR_MANAGE_PRUNE_PRUNE_H

#include "records/store/store.h"

typedef enum clr_pruned_trials {
    CLR_PRUNE_NO_TRIALS,
    CLR_PRUNE_STALE_TRIALS, /* of a version of the operation that its record has left behind */
    CLR_PRUNE_ALL_TRIALS
} clr_pruned_trials;

typedef struct clr_prune_options {
    bool dry_run;
    bool learned; /* also the binaries that `clrecords exec` learned */
    bool damaged; /* also damaged files and lines, and records that have lost their source */
    clr_pruned_trials trials;
} clr_prune_options;

/*
 * Decides everything before it removes anything. Unless it is a dry run, claim the store first.
 * *removals is [{"path", "reason", "bytes"}], which the caller releases, also on failure.
 */
CLR_CHECKED clrec_status clr_prune(clr_store *store, const clr_prune_options *options,
                                   json_t **removals, clrec_error *error);

#endif
