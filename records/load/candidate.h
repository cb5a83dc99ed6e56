/* One record, worked out for the shape and the device that were asked for. Needs no driver. */
#ifndef CLR_RECORDS_LOAD_CANDIDATE_H
#define CLR_RECORDS_LOAD_CANDIDATE_H

#include "records/load/target.h"
#include "records/store/record.h"

/* The operations read so far, by document. A zeroed struct is empty. */
typedef struct clr_op_cache {
    struct clr_cached_op *first;
} clr_op_cache;

/* The operation is the cache's. */
CLR_CHECKED clrec_status clr_op_cache_get(clr_op_cache *cache, clr_store *store,
                                          const clr_digest *document, const clr_op **op,
                                          clrec_error *error);
void clr_op_cache_clear(clr_op_cache *cache);

typedef struct clr_lookup {
    clr_store *store;
    clr_op_cache *ops; /* must outlive the candidates */
    const clr_device_info *target;
    const char *name;
    const json_t *shape; /* may be partial; NULL or empty for the first that was tuned */
    bool exact_shape_only, other_models;
} clr_lookup;

/* The checks, in the order in which they are made. */
typedef enum clr_mismatch {
    CLR_FITS,
    CLR_MISMATCH_VENDOR,
    CLR_MISMATCH_DAMAGE,
    CLR_MISMATCH_SHAPE,
    CLR_MISMATCH_HARDWARE,
    CLR_MISMATCH_CONSTRAINT,
    CLR_MISMATCH_DEFINES,
    CLR_MISMATCH_LAUNCH
} clr_mismatch;

typedef struct clr_candidate {
    clr_record record;
    bool same_model, exact_shape;
    clr_mismatch mismatch;
    clr_text why;       /* for a misfit */
    clr_env *env;       /* with the record's parameters; a misfit may lack it */
    clr_launch *launch; /* likewise */
} clr_candidate;

/* Judges candidate->record for `shape`. A misfit is no failure. */
CLR_CHECKED clrec_status clr_candidate_evaluate(clr_candidate *candidate, const clr_lookup *query,
                                                const json_t *shape, clrec_error *error);

/* Appends "the record of m=64,n=32", and its device if that is another. */
void clr_candidate_describe(clr_text *out, const clr_candidate *candidate);

void clr_candidate_clear(clr_candidate *candidate);

/* Whether a failure ends a look-up, where any other one only rules out a record or a binary. */
static inline bool clr_ends_lookup(clrec_status status)
{
    return status == CLREC_NO_MEMORY || status == CLREC_NEWER_FORMAT;
}

#endif
