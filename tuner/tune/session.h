/* What tuning, building and rebuilding share: a pool, a store, and the binaries put into it. */
#ifndef CLR_TUNE_SESSION_H
#define CLR_TUNE_SESSION_H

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
    clr_binary *on_trial; /* stored, but to go again unless a record comes to list them */
    size_t on_trial_count;
} clr_session;

/* An operation at one shape. */
typedef struct clr_target {
    const clr_spec *spec;
    clr_env *env;
    json_t *anchor; /* where the spec has no reference: the variant that others must agree with */
    int case_id;
} clr_target;

CLR_CHECKED clrec_status clr_target_init(clr_target *target, const clr_spec *spec,
                                         const json_t *shape, const json_t *hw, clrec_error *error);

/* Gives it a case in the pool. Call it again once it has an anchor. */
CLR_CHECKED clrec_status clr_target_enter(clr_target *target, clr_pool *pool,
                                          clr_footprint *footprint, clrec_error *error);
void clr_target_clear(clr_target *target);

/* As in a record: "reference", "each_other" and so on. */
const char *clr_target_checked_against(const clr_target *target);

/* The launch of a variant, which the caller destroys. It is not checked against the constraints. */
CLR_CHECKED clrec_status clr_target_launch(const clr_target *target, const json_t *params,
                                           clr_launch **launch, clrec_error *error);

/* The spec's `flops` and `bytes` for the variant of the last launch made; 0 for one left out. */
CLR_CHECKED clrec_status clr_target_amounts(const clr_target *target, double *flops, double *bytes,
                                            clrec_error *error);

/* As clr_target_launch, but CLREC_BAD_INPUT if the variant breaks a constraint or a limit. */
CLR_CHECKED clrec_status clr_target_valid_launch(const clr_target *target, const json_t *params,
                                                 const json_t *hw, clr_launch **launch,
                                                 clrec_error *error);

#endif
