/* One variant's kernels, checked against the spec's arguments. */
#ifndef CLR_TUNER_MEASURE_VARIANT_H
#define CLR_TUNER_MEASURE_VARIANT_H

#include "manage/journal/trial.h"
#include "records/op/launch.h"

/* Follows the place in the message of every error that only a change to the spec can mend. */
#define CLR_SIGNATURE_MISMATCH "the spec does not match the kernel"

typedef struct clr_variant {
    const clr_launch *launch; /* the caller's */
    cl_kernel *kernels;       /* one for each step */
    int64_t estimate_ns;      /* its last time; 0 before the first */
    clr_cause cause;          /* set by a call that fails and can tell why; else CLR_CAUSE_NONE */
} clr_variant;

CLR_CHECKED clrec_status clr_variant_create(clr_variant *variant, const clr_launch *launch,
                                            cl_program program, clrec_error *error);

/* Compares the arguments with the signatures, as far as the driver tells them. */
CLR_CHECKED clrec_status clr_variant_check_signatures(clr_variant *variant, clrec_error *error);
void clr_variant_clear(clr_variant *variant);

/*
 * PoCL makes code at a launch, for its work sizes. Launches with the same key share that code.
 */
clr_digest clr_launch_code_key(const clr_launch *launch);

#endif
