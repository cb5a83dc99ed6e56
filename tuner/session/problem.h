/*
 * A problem is one operation at one shape on one device: what a search, a build or a comparison
 * works on. This module turns a variant's parameters into its launch, and tells the pool which
 * inputs and expected outputs the workers need.
 *
 * A problem's `env` holds the parameters of the last launch made, so one problem serves one caller
 * at a time. Errors name their place in the spec's file.
 */
#ifndef CLR_TUNER_SESSION_PROBLEM_H
#define CLR_TUNER_SESSION_PROBLEM_H

#include "records/op/launch.h"
#include "tuner/pool/pool.h"
#include "tuner/spec/spec.h"

typedef struct clr_problem {
    const clr_spec *spec;
    clr_env *env;
    /* For a spec with no reference: the variant that the others must agree with, or NULL. */
    json_t *reference_variant;
    bool variants_disagree; /* some variant's outputs differed from that one's */
    int case_id;            /* the pool's number for it; -1 until it is registered */
} clr_problem;

CLR_CHECKED clrec_status clr_problem_init(clr_problem *problem, const clr_spec *spec,
                                          const json_t *shape, const json_t *hw,
                                          clrec_error *error);

/* Adds it to the pool as a case. Call it again after setting `reference_variant`. */
CLR_CHECKED clrec_status clr_problem_register(clr_problem *problem, clr_pool *pool,
                                              clr_footprint *footprint, clrec_error *error);
void clr_problem_clear(clr_problem *problem);

/* What its results are checked against, in a record's words: "reference", "each_other"... */
const char *clr_problem_checked_against(const clr_problem *problem);

/* The launch of a variant, which the caller destroys. It is not checked against the constraints. */
CLR_CHECKED clrec_status clr_problem_launch(const clr_problem *problem, const json_t *params,
                                            clr_launch **launch, clrec_error *error);

/* The spec's `flops` and `bytes` for the variant of the last launch made; 0 for one left out. */
CLR_CHECKED clrec_status clr_problem_amounts(const clr_problem *problem, double *flops,
                                             double *bytes, clrec_error *error);

/* As clr_problem_launch, but CLREC_BAD_INPUT if the variant breaks a constraint or a limit. */
CLR_CHECKED clrec_status clr_problem_valid_launch(const clr_problem *problem, const json_t *params,
                                                  const json_t *hw, clr_launch **launch,
                                                  clrec_error *error);

#endif
