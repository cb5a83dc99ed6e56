/*
 * Runs a search against a table of recorded times in place of a device, so that strategies can be
 * compared in seconds. `cltuner replay` calls it.
 *
 * It drives the same search code as a tuning session. The strategy learns a row's time only by
 * asking for that row, and the same table, options and seed always give the same search.
 */
#ifndef CLR_TUNER_REPLAY_REPLAY_H
#define CLR_TUNER_REPLAY_REPLAY_H

#include "tuner/replay/table.h"
#include "tuner/search/search.h"

typedef struct clr_replay_options {
    clr_search_options search;  /* `parallel` points are asked for before any time is told */
    bool rolling;               /* ask again after each result, not after a whole batch */
    bool timed;                 /* report the CPU time that the proposals took */
    const clr_time_table *warm; /* other devices' tables, as hints */
    size_t warm_count;
    const json_t *hints; /* entries of files of hints, or NULL; a table has no device or shape */
} clr_replay_options;

/* *result is a new object, as `cltuner replay` prints it. Its "best" is null if nothing worked. */
CLR_CHECKED clrec_status clr_replay(const clr_time_table *table, const clr_replay_options *options,
                                    json_t **result, clrec_error *error);

#endif
