/*
 * A variant's OpenCL kernels, one for each step, made from a built program. Their signatures are
 * compared with the spec's arguments before any launch, because a wrong argument can crash a
 * driver, and would be blamed on the variant.
 */
#ifndef CLR_TUNER_MEASURE_VARIANT_H
#define CLR_TUNER_MEASURE_VARIANT_H

#include "manage/journal/trial.h"
#include "records/op/launch.h"

/* For people: part of every message whose cause is CLR_CAUSE_SIGNATURE_MISMATCH. */
#define CLR_SIGNATURE_MISMATCH "the spec does not match the kernel"

/* Which clock gave a variant's last time; see timer.h. */
typedef enum clr_clock { CLR_CLOCK_UNTESTED, CLR_CLOCK_DEVICE, CLR_CLOCK_HOST } clr_clock;

typedef struct clr_variant {
    const clr_launch *launch; /* the caller's */
    cl_kernel *kernels;       /* one for each step */
    int64_t estimate_ns;      /* its last time; 0 before the first */
    clr_clock clock;
    bool is_behind;  /* so its samples need be less exact */
    clr_cause cause; /* set by a call that fails and can tell why; else CLR_CAUSE_NONE */
} clr_variant;

CLR_CHECKED clrec_status clr_variant_create(clr_variant *variant, const clr_launch *launch,
                                            cl_program program, clrec_error *error);

/* For a program that several variants share, where each kernel's name has this suffix. */
CLR_CHECKED clrec_status clr_variant_create_suffixed(clr_variant *variant, const clr_launch *launch,
                                                     cl_program program, const char *suffix,
                                                     clrec_error *error);

/* Compares the arguments with the signatures, as far as the driver tells them. */
CLR_CHECKED clrec_status clr_variant_check_signatures(clr_variant *variant, clrec_error *error);
void clr_variant_clear(clr_variant *variant);

/*
 * PoCL makes code at a launch, for its work sizes. Launches with the same key share that code.
 */
clr_digest clr_launch_code_key(const clr_launch *launch);

#endif
