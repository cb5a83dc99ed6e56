#include "tuner/session/problem.h"

#include "tuner/worker/protocol.h"

static clrec_status located(const clr_problem *problem, clrec_status status, clrec_error *error)
{
    if (status != CLREC_OK && error && problem->spec->file)
        clr_spec_locate(problem->spec, error);
    return status;
}

clrec_status clr_problem_init(clr_problem *problem, const clr_spec *spec, const json_t *shape,
                              const json_t *hw, clrec_error *error)
{
    *problem = (clr_problem){.spec = spec, .case_id = -1};
    return located(problem, clr_env_create(spec->op, shape, hw, &problem->env, error), error);
}

static bool is_unchecked(const clr_problem *problem)
{
    return problem->spec->op->reference_kind == CLR_REFERENCE_EACH_OTHER &&
           !problem->reference_variant;
}

static clr_review_level review_of(const clr_spec *spec)
{
    return spec->is_stored        ? CLR_REVIEW_REPORT
           : spec->searches_local ? CLR_REVIEW_WARM_UP
                                  : CLR_REVIEW_REFUSE;
}

clrec_status clr_problem_register(clr_problem *problem, clr_pool *pool, clr_footprint *footprint,
                                  clrec_error *error)
{
    clr_case_plan plan = {.env = problem->env,
                          .blobs = problem->spec->blobs,
                          .reference_kind = problem->spec->not_runnable ? CLR_EXPECTED_NO_DATA
                                            : is_unchecked(problem)     ? CLR_EXPECTED_UNCHECKED
                                                                        : CLR_EXPECTED_FROM_SPEC,
                          .review = review_of(problem->spec),
                          .reference_variant = problem->reference_variant};
    return located(problem, clr_pool_add_case(pool, &plan, &problem->case_id, footprint, error),
                   error);
}

void clr_problem_clear(clr_problem *problem)
{
    clr_env_destroy(problem->env);
    json_decref(problem->reference_variant);
    *problem = (clr_problem){0};
}

const char *clr_problem_checked_against(const clr_problem *problem)
{
    static const char *const names[] = {[CLR_REFERENCE_KERNEL] = "reference",
                                        [CLR_REFERENCE_VARIANT] = "variant",
                                        [CLR_REFERENCE_EXPECT] = "expect",
                                        [CLR_REFERENCE_EACH_OTHER] = "each_other"};
    return problem->spec->not_runnable || is_unchecked(problem)
               ? "nothing"
               : names[problem->spec->op->reference_kind];
}

clrec_status clr_problem_launch(const clr_problem *problem, const json_t *params,
                                clr_launch **launch, clrec_error *error)
{
    CLR_TRY(clr_env_set_params(problem->env, params, error));
    return located(problem, clr_launch_create(problem->env, launch, error), error);
}

clrec_status clr_problem_amounts(const clr_problem *problem, double *flops, double *bytes,
                                 clrec_error *error)
{
    const clr_op *op = problem->spec->op;
    const struct {
        const char *key;
        const clr_expr *expr;
        double *amount;
    } rows[] = {{"flops", op->flops, flops}, {"bytes", op->bytes, bytes}};
    for (size_t i = 0; i < CLR_COUNT(rows); i++) {
        *rows[i].amount = 0;
        clrec_status status =
            rows[i].expr ? clr_env_number(problem->env, rows[i].expr, rows[i].amount, error)
                         : CLREC_OK;
        if (status != CLREC_OK) {
            clr_error_prefix(error, "%s", rows[i].key);
            return located(problem, status, error);
        }
    }
    return CLREC_OK;
}

clrec_status clr_problem_valid_launch(const clr_problem *problem, const json_t *params,
                                      const json_t *hw, clr_launch **launch, clrec_error *error)
{
    const clr_expr *broken = NULL;
    CLR_TRY(clr_env_set_params(problem->env, params, error));
    CLR_TRY(located(problem, clr_env_check(problem->env, &broken, error), error));
    if (broken)
        return clr_fail(error, CLREC_BAD_INPUT, "the variant breaks the constraint '%s'",
                        clr_expr_text(broken));
    CLR_TRY(clr_problem_launch(problem, params, launch, error));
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
