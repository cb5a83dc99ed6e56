/*
 * Reads the data files that a spec's arguments name in `fill` and `expect`, while spec.c loads the
 * spec. A file is .npy or raw bytes. Its content becomes a blob, and the spec gets the blob's
 * checksum and size, so that changed data makes a new version of the operation.
 */
#ifndef CLR_TUNER_SPEC_GATHER_DATA_H
#define CLR_TUNER_SPEC_GATHER_DATA_H

#include "records/base/hash.h"
#include "support/source/gather_sources.h"

typedef struct clr_blob {
    clr_digest digest;
    clr_text bytes;
} clr_blob;

typedef struct clr_blobs {
    clr_blob *items;
    size_t count;
} clr_blobs;

/*
 * Changes `spec` in place, and appends to `blobs`, which the caller frees, also after a failure.
 * Malformed entries are skipped, since clr_op_parse explains those. Errors begin with the place in
 * the spec.
 */
CLR_CHECKED clrec_status clr_gather_data(const clr_source_root *source_root, json_t *spec,
                                         clr_blobs *blobs, clrec_error *error);

#endif
