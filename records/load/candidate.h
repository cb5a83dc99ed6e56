/*
 * A candidate is a record that is being considered for a look-up. This checks whether the record's
 * variant is valid for the wanted shape and device, and works out its launch. choose.h decides the
 * order of candidates. No driver is called, so `clrecords explain` can do the same from an hw.json.
 */
#ifndef CLR_RECORDS_LOAD_CANDIDATE_H
#define CLR_RECORDS_LOAD_CANDIDATE_H

#include "records/load/kindred.h"
#include "records/store/record.h"

/* The operations read so far, by document. A zeroed struct is empty. */
typedef struct clr_op_cache {
    struct clr_cached_op *first;
} clr_op_cache;

/* Parses the document on first use. The cache owns the operation. */
CLR_CHECKED clrec_status clr_op_cache_get(clr_op_cache *cache, clr_store *store,
                                          const clr_digest *document, const clr_op **op,
                                          clrec_error *error);
void clr_op_cache_clear(clr_op_cache *cache);

/* What is being looked up, and where. */
typedef struct clr_lookup {
    clr_store *store;
    clr_op_cache *ops; /* must outlive the candidates */
    const clr_device_info *target;
    const char *name;
    const json_t *shape; /* may be partial; NULL or empty for the first that was tuned */
    clr_kindred *kindred;
    bool exact_shape_only, other_models;
    struct clr_tuned_ranges *ranges; /* keeps the selectors that have been read; see ranges.h */
} clr_lookup;

/* Why a record does not fit: the checks, in the order in which they are made. */
typedef enum clr_record_mismatch {
    CLR_RECORD_FITS,
    CLR_RECORD_MISMATCH_VENDOR,
    CLR_RECORD_MISMATCH_DAMAGE,
    CLR_RECORD_MISMATCH_SHAPE,
    CLR_RECORD_MISMATCH_HARDWARE,
    CLR_RECORD_MISMATCH_CONSTRAINT,
    CLR_RECORD_MISMATCH_VALUE,
    CLR_RECORD_MISMATCH_REFUTED,
    CLR_RECORD_MISMATCH_DEFINES,
    CLR_RECORD_MISMATCH_LAUNCH
} clr_record_mismatch;

typedef struct clr_candidate {
    clr_record record;
    bool same_model, exact_shape; /* the first also for what clr_is_kindred accepts */
    const json_t *range;          /* of the selector that proposed it, or NULL */
    double predicted_ns;          /* by that selector */
    bool has_new_defines;         /* its parameters are to be built with this shape's defines */
    clr_record_mismatch mismatch;
    clr_text why;       /* explains a mismatch */
    clr_env *env;       /* with the record's parameters; may be NULL after a mismatch */
    clr_launch *launch; /* likewise */
} clr_candidate;

/* Checks candidate->record for `shape` and fills in the rest. A mismatch still returns CLREC_OK. */
CLR_CHECKED clrec_status clr_candidate_evaluate(clr_candidate *candidate, const clr_lookup *lookup,
                                                const json_t *shape, clrec_error *error);

/*
 * For a candidate whose defines alone do not match. It then fits, as a variant that has no binary
 * yet, unless it breaks a limit.
 */
CLR_CHECKED clrec_status clr_candidate_take_new_defines(clr_candidate *candidate,
                                                        const clr_lookup *lookup,
                                                        clrec_error *error);

/* Appends why it was its turn, as ", the nearest shape that serves", or nothing for the exact
 * shape. */
void clr_candidate_describe_turn(clr_text *out, const clr_candidate *candidate);

/* Appends "the record of m=64,n=32", and its device if that is another. */
void clr_candidate_describe(clr_text *out, const clr_candidate *candidate);

void clr_candidate_clear(clr_candidate *candidate);

/* Whether a failure stops the whole look-up. Any other only rules out one record or binary. */
static inline bool clr_is_fatal_to_lookup(clrec_status status)
{
    return status == CLREC_NO_MEMORY || status == CLREC_NEWER_FORMAT;
}

#endif
