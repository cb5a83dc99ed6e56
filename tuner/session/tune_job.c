/* The tuning job: one tuning for each model of device, within one time limit. */
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/session/summary.h"
#include "tuner/session/tune_model.h"

#include <limits.h>

static bool describes_chosen_model(const json_t *hw, const clr_pool *pool)
{
    clr_identity identity;
    return clr_identity_from_json(json_object_get(hw, "identity"), &identity, NULL) == CLREC_OK &&
           clr_digest_equal(&identity.model_key, &clr_pool_identity(pool)->model_key);
}

static clrec_status copy_hw(const clr_pool *pool, const clr_tune_job *job, json_t **hw,
                            clrec_error *error)
{
    if (describes_chosen_model(job->hw, pool)) {
        *hw = clr_must(json_deep_copy(job->hw));
        return CLREC_OK;
    }
    if (job->hw && clr_pool_model_count(pool) == 1)
        return clr_fail(error, CLREC_BAD_INPUT, "%s is not of %s; make it anew with clprobe",
                        job->hw_name ? job->hw_name : "the hw.json", clr_pool_identity(pool)->name);
    *hw = clr_must(json_deep_copy(clr_pool_hw(pool)));
    json_t *bench = json_object_get(job->bench_hw, "bench");
    if (bench && describes_chosen_model(job->bench_hw, pool))
        json_object_set(*hw, "bench", bench);
    return CLREC_OK;
}

clrec_status clr_tune_job_hw(clr_pool *pool, const clr_tune_job *job, json_t **hw,
                             clrec_error *error)
{
    CLR_TRY(copy_hw(pool, job, hw, error));
    uint64_t budget = job->search.budget ? job->search.budget : job->spec->budget;
    size_t workers = budget && budget < SIZE_MAX ? (size_t)budget : SIZE_MAX;
    clrec_status status = clr_op_reads_hw(job->spec->op, "matrix_vias")
                              ? clr_pool_prove_matrix(pool, workers, *hw, error)
                              : CLREC_OK;
    if (status != CLREC_OK) {
        json_decref(*hw);
        *hw = NULL;
    }
    return status;
}

/* Each model's deadline is its share of the limit, so time that one leaves over goes to the next.
 */
static clr_tuning_options options_for(const clr_tune_job *job, int64_t began_ns, size_t model,
                                      size_t model_count)
{
    const clr_spec *spec = job->spec;
    clr_tuning_options options = {.shapes = job->shapes,
                                  .search = job->search,
                                  .race = !job->no_race,
                                  .began_ns = model ? clr_now_ns() : began_ns};
    if (!options.search.strategy)
        options.search.strategy = spec->strategy;
    if (!options.search.budget)
        options.search.budget = spec->budget;
    double limit_s = job->time_limit_s > 0 ? job->time_limit_s : spec->time_limit_s;
    if (limit_s > 0)
        options.deadline_ns =
            began_ns + (int64_t)(1e9 * limit_s * (double)(model + 1) / (double)model_count);
    return options;
}

static clrec_status tune_one_model(clr_session *session, const clr_tune_job *job, int64_t began_ns,
                                   size_t model, clrec_error *error)
{
    json_t *hw = NULL;
    clr_pool_begin_tuning(session->pool, model);
    session->hw = clr_pool_hw(session->pool);
    int first_case = clr_pool_case_count(session->pool);
    CLR_TRY(clr_tune_job_hw(session->pool, job, &hw, error));
    session->hw = hw;
    clr_tuning_options options =
        options_for(job, began_ns, model, clr_pool_model_count(session->pool));
    clr_tuning tuning;
    clrec_status status = clr_tune_model(&tuning, session, job->spec, &options, error);
    if (status == CLREC_OK)
        clr_session_emit_result(session, clr_tuning_summary(&tuning));
    clr_pool_forget_cases(session->pool, first_case, INT_MAX);
    clr_tuning_clear(&tuning);
    session->hw = clr_pool_hw(session->pool);
    json_decref(hw);
    return status;
}

clrec_status clr_tune_each_model(clr_session *session, const clr_tune_job *job, clrec_error *error)
{
    int64_t began_ns = job->began_ns ? job->began_ns : clr_now_ns();
    clrec_status status = CLREC_OK;
    for (size_t model = 0; model < clr_pool_model_count(session->pool); model++) {
        status = tune_one_model(session, job, began_ns, model, error);
        if (status != CLREC_OK || atomic_load(&session->interrupted))
            break;
    }
    return status;
}

clrec_status clr_session_tune(clr_session *session, const clr_tune_job *job, clrec_error *error)
{
    clrec_status status = clr_tune_each_model(session, job, error);
    atomic_store(&session->interrupted, false);
    return status;
}
