/*
 * The record of a learned program, which layer_store.c writes after its binaries. The layer itself
 * finds binaries by their key. The record is for `clrecords`: with it and the source, a learned
 * store can be listed, merged, exported and rebuilt.
 *
 * The layer knows no launch of the program, so the record is marked as those of a TVM module are,
 * and nothing tries to run it.
 */
#ifndef CLR_LAYER_INTERCEPT_LEARNED_RECORD_H
#define CLR_LAYER_INTERCEPT_LEARNED_RECORD_H

#include "layer/intercept/resolved_source.h"
#include "records/store/record.h"

/*
 * `record` has the identity and the new binaries, and the caller clears it. `metadata` names the
 * kernels; without any there is no record, and no failure.
 */
CLR_CHECKED clrec_status clr_learned_record_put(clr_store *store,
                                                const clr_resolved_source *resolved,
                                                const json_t *metadata, clr_record *record,
                                                clrec_error *error);

#endif
