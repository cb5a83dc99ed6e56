/*
 * Turns a variant's parameters and the spec's defines into the #define lines that go before the
 * source, for launch.c. This text is part of the build key, so a change to how it is written makes
 * stored binaries unusable.
 */
#ifndef CLR_RECORDS_OP_MACROS_H
#define CLR_RECORDS_OP_MACROS_H

#include "records/op/env.h"

/* Appends those of the variant in `env`, for env->op's pipeline or its reference. */
CLR_CHECKED clrec_status clr_macros_write(clr_env *env, const clr_pipeline *pipeline, clr_text *out,
                                          clrec_error *error);

/*
 * Gives the parameters values for a reference kernel, whose result depends on none of them: those
 * that the reference names, and for the rest a variant that meets the constraints.
 */
CLR_CHECKED clrec_status clr_env_set_reference_params(clr_env *env, clrec_error *error);

#endif
