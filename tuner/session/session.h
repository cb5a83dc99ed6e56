/* What tuning, building and rebuilding share: a pool, a store, and the binaries put into it. */
#ifndef CLR_TUNER_SESSION_SESSION_H
#define CLR_TUNER_SESSION_SESSION_H

#include "records/op/launch.h"
#include "records/store/binary.h"
#include "tuner/pool/pool.h"
#include "tuner/spec/spec.h"

typedef struct clr_session {
    clr_pool *pool;
    clr_store *store; /* may be NULL where nothing is stored */
    const json_t *hw;
    bool keep_all, cold_cache;
    void (*warn)(const char *message);
    clr_binary *unused; /* stored, but to go again unless a record comes to list them */
    size_t unused_count;
} clr_session;

/* An operation at one shape. */
typedef struct clr_problem {
    const clr_spec *spec;
    clr_env *env;
    json_t *reference_variant; /* where the spec has no reference: the variant that others must
                                  agree with */
    int case_id;
} clr_problem;

CLR_CHECKED clrec_status clr_problem_init(clr_problem *problem, const clr_spec *spec,
                                          const json_t *shape, const json_t *hw,
                                          clrec_error *error);

/* Gives it a case in the pool. Call it again once it has an anchor. */
CLR_CHECKED clrec_status clr_problem_enter(clr_problem *problem, clr_pool *pool,
                                           clr_footprint *footprint, clrec_error *error);
void clr_problem_clear(clr_problem *problem);

/* As in a record: "reference", "each_other" and so on. */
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
