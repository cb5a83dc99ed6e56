#include "tuner/session/stored_binaries.h"

#include "tuner/session/binary_cache.h"

static clrec_status try_one(clr_session *session, const clr_problem *problem,
                            const clr_record *record, const clr_binary *binary, bool *refused,
                            clrec_error *error)
{
    clr_text bytes = {0};
    CLR_TRY(clr_store_get_binary(session->store, binary, &bytes, NULL, error));
    clr_job *job = clr_job_create("trials", &binary->sha256);
    job->for_finals_worker = true;
    clr_job_add_item(job, problem->case_id, record->params);
    clr_job_flag(job, "untimed", true);
    clr_job_flag(job, "binary_only", true);
    clr_job_flag(job, "signatures", !json_object_get(record->notes, "module"));
    clr_binary_cache_attach(session, &bytes, job);
    clr_text_free(&bytes);
    clrec_status status = clr_pool_run(session->pool, job, error);
    if (status == CLREC_OK && !job->result_count)
        status = clr_fail(error, job->failure.status, "%s", job->failure.message);
    if (status == CLREC_OK)
        *refused = job->results[0].outcome != CLR_TRIAL_OK;
    clr_job_destroy(job);
    return status;
}

clrec_status clr_try_stored_binaries(clr_session *session, const clr_spec *spec,
                                     const clr_record *record, bool *refused, clrec_error *error)
{
    /* A spec that cannot run gets no test data and no reference. */
    clr_spec without_data = *spec;
    char reason[] = "it is only loaded";
    without_data.not_runnable = reason;
    clr_problem problem = {0};
    clr_footprint footprint = {0};
    *refused = false;
    clrec_status status =
        clr_problem_init(&problem, &without_data, record->shape, session->hw, error);
    if (status == CLREC_OK)
        status = clr_problem_register(&problem, session->pool, &footprint, error);
    clr_pool_start_finals_worker(session->pool);
    const clr_digest *driver_key = &clr_pool_identity(session->pool)->driver_key;
    for (size_t i = 0; i < record->binary_count && status == CLREC_OK && !*refused; i++)
        if (clr_digest_equal(&record->binaries[i].driver_key, driver_key))
            status = try_one(session, &problem, record, &record->binaries[i], refused, error);
    clr_problem_clear(&problem);
    return status;
}
