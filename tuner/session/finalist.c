#include "tuner/session/finalist.h"

#include "support/base/alloc.h"
#include "support/driver/native.h"
#include "tuner/measure/variant.h"
#include "tuner/session/cubin.h"

#include <stdlib.h>

clrec_status clr_finalist_init(clr_finalist *finalist, const clr_problem *problem,
                               const json_t *params, clrec_error *error)
{
    clr_launch *launch = NULL;
    *finalist = (clr_finalist){.problem = problem};
    CLR_TRY(clr_problem_launch(problem, params, &launch, error));
    finalist->params = clr_must(clr_env_params_json(problem->env));
    finalist->build_key = launch->build_key;
    finalist->code_keys = clr_must(json_pack("[s]", clr_launch_code_key(launch).hex));
    clr_launch_destroy(launch);
    return CLREC_OK;
}

void clr_finalist_clear(clr_finalist *finalist)
{
    json_decref(finalist->params);
    json_decref(finalist->code_keys);
    json_decref(finalist->checks);
    json_decref(finalist->passed);
    json_decref(finalist->resources);
    clr_binaries_clear(&finalist->binaries);
    free(finalist->message);
    *finalist = (clr_finalist){0};
}

void clr_finalist_fetch(clr_session *session, clr_finalist *finalist)
{
    if (clr_binaries_best(&finalist->binaries))
        return;
    clr_binaries_clear(&finalist->binaries);
    clr_binary_cache_find(session, &finalist->build_key, finalist->code_keys, &finalist->binaries);
}

clr_job *clr_finalist_cubin_job(clr_session *session, clr_finalist *finalist)
{
    if (finalist->assembled)
        return NULL;
    clr_job *job = clr_cubin_job(session, &finalist->binaries, &finalist->build_key,
                                 finalist->problem->spec->op->pipeline.options);
    if (job)
        job->for_finals_worker = finalist->assembled = true;
    return job;
}

void clr_finalist_take_cubin(clr_finalist *finalist, clr_job *assembly)
{
    if (assembly->cancelled)
        finalist->assembled = false;
    clr_cubin_take(&finalist->binaries, assembly);
}

static clr_job *rebuild_job(clr_session *session, clr_finalist *finalist)
{
    clr_job *job = clr_job_create("trials", &finalist->build_key);
    clr_job_add_item(job, finalist->problem->case_id, finalist->params);
    clr_job_flag(job, "untimed", true);
    clr_job_flag(job, "rebuild", finalist->rebuilt);
    json_object_set_new(job->request, "binary", json_string("always"));
    clr_binary_cache_attach(session, NULL, job);
    job->needs_driver = true;
    return job;
}

static clrec_status take_rebuilt(clr_session *session, clr_finalist *finalist, clr_job *job,
                                 clrec_error *error)
{
    if (job->failure.status != CLREC_OK)
        return clr_fail(error, job->failure.status, "%s", job->failure.message);
    clr_binaries_clear(&finalist->binaries);
    finalist->assembled = false;
    if (!job->binary.size)
        return CLREC_OK;
    clr_binary_kind kind = clr_binary_kind_of(job->binary.data, job->binary.size);
    clr_text_append(&finalist->binaries.of_kind[kind], job->binary.data, job->binary.size);
    finalist->binaries.launched = json_incref(job->launched);
    return session->store ? clr_binary_cache_put(session, job, error) : CLREC_OK;
}

clrec_status clr_finalists_ensure_binaries(clr_session *session, clr_finalist *finalists,
                                           size_t count, clrec_error *error)
{
    clr_job **jobs = clr_alloc(count, sizeof *jobs);
    for (size_t i = 0; i < count; i++) {
        if (!finalists[i].rebuilt)
            clr_finalist_fetch(session, &finalists[i]);
        if (!clr_binaries_best(&finalists[i].binaries))
            clr_pool_submit(session->pool, jobs[i] = rebuild_job(session, &finalists[i]));
    }
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < count && status == CLREC_OK; i++) {
        while (jobs[i] && !jobs[i]->done && status == CLREC_OK)
            status = clr_pool_step(session->pool, 200, error);
        if (jobs[i] && status == CLREC_OK)
            status = take_rebuilt(session, &finalists[i], jobs[i], error);
    }
    if (status != CLREC_OK)
        clr_pool_cancel(session->pool, true);
    for (size_t i = 0; i < count; i++)
        clr_job_destroy(jobs[i]);
    free(jobs);
    return status;
}

clrec_status clr_finalist_rebuild(clr_session *session, clr_finalist *finalist, clrec_error *error)
{
    clr_binaries_clear(&finalist->binaries);
    finalist->rebuilt = true;
    return clr_finalists_ensure_binaries(session, finalist, 1, error);
}
