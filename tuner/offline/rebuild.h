/*
 * `clrecords rebuild --target`: gives a target a record and a binary for every operation and shape
 * that a store has on any device. No device is needed, so nothing is run or timed, and the library
 * treats the binaries as unverified. The records of real devices are left as they are.
 */
#ifndef CLR_TUNER_OFFLINE_REBUILD_H
#define CLR_TUNER_OFFLINE_REBUILD_H

#include "records/store/store.h"
#include "tuner/offline/builder.h"
#include "tuner/session/session.h"

/*
 * `name` is an operation, or NULL for all. It adds to `totals`, and appends a result for each
 * record that was not up to date: those of clr_session_build, with "parameters_from" and
 * "compiler".
 */
CLR_CHECKED clrec_status clr_rebuild_for_target(clr_store *store, const char *name,
                                                const clr_builder *builder,
                                                const clr_damage_sink *sink, json_t *results,
                                                clr_build_totals *totals, clrec_error *error);

#endif
