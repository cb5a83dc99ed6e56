#include "tuner/session/stored_spec.h"

#include "support/base/alloc.h"

#include <string.h>

clrec_status clr_spec_from_record(clr_store *store, const clr_record *record, clr_spec *spec,
                                  clrec_error *error)
{
    *spec = (clr_spec){.is_stored = true};
    CLR_TRY(clr_store_get_op(store, &record->document, &spec->op, error));
    spec->blobs = clr_alloc(spec->op->blob_count, sizeof *spec->blobs);
    for (size_t i = 0; i < spec->op->blob_count; i++)
        CLR_TRY(clr_store_get_blob(store, &spec->op->blobs[i], &spec->blobs[i], error));
    if (json_object_get(record->notes, "module"))
        spec->not_runnable =
            clr_must(strdup("a TVM module or a learned program has no work sizes"));
    return CLREC_OK;
}
