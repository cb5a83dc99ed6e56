#include "tuner/tune/session.h"

#include "tuner/worker/protocol.h"

static clrec_status located(const clr_target *target, clrec_status status, clrec_error *error)
{
    if (status != CLREC_OK && error && target->spec->file)
        clr_spec_locate(target->spec, error);
    return status;
}

clrec_status clr_target_init(clr_target *target, const clr_spec *spec, const json_t *shape,
                             const json_t *hw, clrec_error *error)
{
    *target = (clr_target){.spec = spec, .case_id = -1};
    return located(target, clr_env_create(spec->op, shape, hw, &target->env, error), error);
}

static bool is_blind(const clr_target *target)
{
    return target->spec->op->truth == CLR_TRUTH_EACH_OTHER && !target->anchor;
}

clrec_status clr_target_enter(clr_target *target, clr_pool *pool, clr_footprint *footprint,
                              clrec_error *error)
{
    clr_case_plan plan = {.env = target->env,
                          .blobs = target->spec->blobs,
                          .truth = target->spec->not_runnable ? CLR_TRUTH_BARE
                                   : is_blind(target)         ? CLR_TRUTH_BLIND
                                                              : CLR_TRUTH_SPEC,
                          .anchor = target->anchor};
    return located(target, clr_pool_add_case(pool, &plan, &target->case_id, footprint, error),
                   error);
}

void clr_target_clear(clr_target *target)
{
    clr_env_destroy(target->env);
    json_decref(target->anchor);
    *target = (clr_target){0};
}

const char *clr_target_checked_against(const clr_target *target)
{
    static const char *const names[] = {[CLR_TRUTH_KERNEL] = "reference",
                                        [CLR_TRUTH_VARIANT] = "variant",
                                        [CLR_TRUTH_EXPECT] = "expect",
                                        [CLR_TRUTH_EACH_OTHER] = "each_other"};
    return target->spec->not_runnable || is_blind(target) ? "nothing"
                                                          : names[target->spec->op->truth];
}

clrec_status clr_target_launch(const clr_target *target, const json_t *params, clr_launch **launch,
                               clrec_error *error)
{
    CLR_TRY(clr_env_set_params(target->env, params, error));
    return located(target, clr_launch_create(target->env, launch, error), error);
}

clrec_status clr_target_amounts(const clr_target *target, double *flops, double *bytes,
                                clrec_error *error)
{
    const clr_op *op = target->spec->op;
    const struct {
        const char *key;
        const clr_expr *expr;
        double *amount;
    } rows[] = {{"flops", op->flops, flops}, {"bytes", op->bytes, bytes}};
    for (size_t i = 0; i < CLR_COUNT(rows); i++) {
        *rows[i].amount = 0;
        clrec_status status = rows[i].expr
                                  ? clr_env_number(target->env, rows[i].expr, rows[i].amount, error)
                                  : CLREC_OK;
        if (status != CLREC_OK) {
            clr_error_prefix(error, "%s", rows[i].key);
            return located(target, status, error);
        }
    }
    return CLREC_OK;
}

clrec_status clr_target_valid_launch(const clr_target *target, const json_t *params,
                                     const json_t *hw, clr_launch **launch, clrec_error *error)
{
    const clr_expr *broken = NULL;
    CLR_TRY(clr_env_set_params(target->env, params, error));
    CLR_TRY(located(target, clr_env_check(target->env, &broken, error), error));
    if (broken)
        return clr_fail(error, CLREC_BAD_INPUT, "the variant breaks the constraint '%s'",
                        clr_expr_text(broken));
    CLR_TRY(clr_target_launch(target, params, launch, error));
    clr_limits limits = clr_limits_from_hw(hw);
    clr_text why = {0};
    clrec_status status = CLREC_OK;
    if (clr_launch_check(*launch, &limits, &why) != CLR_LIMIT_NONE) {
        status = clr_fail(error, CLREC_BAD_INPUT, "%s", clr_text_string(&why));
        clr_launch_destroy(*launch);
        *launch = NULL;
    }
    clr_text_free(&why);
    return status;
}
