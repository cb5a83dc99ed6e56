/* A user's spec, T1 file or shipped template, read into an operation. */
#ifndef CLR_TUNER_SPEC_SPEC_H
#define CLR_TUNER_SPEC_SPEC_H

#include "records/op/op.h"
#include "support/source/source_root.h"
#include "support/text/user_json.h"

typedef struct clr_spec {
    clr_op *op;
    clr_text *blobs; /* the bytes of op->blobs, in that order */
    /* Why it can be counted but not run (a CUDA kernel, a missing source); or NULL. */
    char *not_runnable;
    /* A T1 file's own wishes, which the command line overrides. NULL or 0 if it has none. */
    const char *strategy;
    uint64_t budget;
    double budget_fraction, time_limit_s;
    clr_user_json *file; /* what it was read from */
} clr_spec;

/* `name` is a file or a template. A mistake is CLREC_BAD_INPUT, with the file and the place. */
CLR_CHECKED clrec_status clr_spec_load(const char *name, clr_spec *spec, clrec_error *error);

/* The same for a spec in `bytes`, which are overwritten. `path` names it; `error` is not NULL. */
CLR_CHECKED clrec_status clr_spec_read(const clr_source_root *source_root, const char *path,
                                       clr_text *bytes, clr_spec *spec, clrec_error *error);

/*
 * Puts the file, line and column before an error of the operation that begins with a place, as
 * those of clr_env, clr_launch and clr_space do. Other errors are left as they are.
 */
void clr_spec_locate(const clr_spec *spec, clrec_error *error);

/*
 * Turns the local size of each step into launch-only parameters: the divisors of its global size
 * that the device allows, and the size that the spec gave (0 for the driver's choice). That one
 * is tried first. A step whose local size reads a parameter is left as it is. Replaces spec->op.
 */
CLR_CHECKED clrec_status clr_spec_search_local(clr_spec *spec, clrec_error *error);
void clr_spec_clear(clr_spec *spec);

#endif
