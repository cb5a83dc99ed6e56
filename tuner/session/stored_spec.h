/*
 * Recreates a spec from what a store holds of a record: the operation's document and its data
 * files. The rebuild job uses it, so a store can be rebuilt on a machine that has never seen the
 * spec's folder.
 */
#ifndef CLR_TUNER_SESSION_STORED_SPEC_H
#define CLR_TUNER_SESSION_STORED_SPEC_H

#include "records/store/record.h"
#include "tuner/spec/spec.h"

/* Clear the spec afterwards, also after a failure. */
CLR_CHECKED clrec_status clr_spec_from_record(clr_store *store, const clr_record *record,
                                              clr_spec *spec, clrec_error *error);

#endif
