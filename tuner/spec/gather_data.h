/* Turning a spec into a document, by reading the files that it names. */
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
 * Both change `spec` in place, and pass over what has the wrong form, which is for clr_op_parse to
 * explain. Errors begin with the place.
 */

/* Reads the files of `fill` and `expect`, and notes their checksums and sizes. */
CLR_CHECKED clrec_status clr_gather_data(const clr_source_root *source_root, json_t *spec,
                                         clr_blobs *blobs, clrec_error *error);

#endif
