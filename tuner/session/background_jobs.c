#include "tuner/session/background_jobs.h"

#include "tuner/session/drift_jobs.h"

static void on_cubin(clr_job *job)
{
    clr_tuning *tuning = job->context;
    for (size_t i = 0; i < tuning->shape_count; i++) {
        clr_final_round *final = &tuning->shape_searches[i].final;
        for (size_t k = 0; k < final->count; k++)
            if (final->finalists[k].assembled &&
                clr_digest_equal(&final->finalists[k].build_key, &job->program))
                clr_finalist_take_cubin(&final->finalists[k], job);
    }
    tuning->assembling = false;
    clr_job_destroy(job);
}

static void assemble_a_finalist(clr_tuning *tuning, clr_shape_search *shape_search)
{
    for (size_t i = 0; i < shape_search->final.count && !tuning->assembling; i++) {
        clr_finalist *finalist = &shape_search->final.finalists[i];
        if (finalist->assembled || finalist->resumed)
            continue;
        clr_finalist_fetch(tuning->session, finalist);
        clr_job *job = clr_finalist_cubin_job(tuning->session, finalist);
        if (!job)
            continue;
        job->on_done = on_cubin;
        job->context = tuning;
        tuning->assembling = true;
        clr_pool_submit(tuning->session->pool, job);
    }
}

static bool has_trials_left(const clr_tuning *tuning)
{
    for (size_t i = 0; i < tuning->shape_count; i++)
        if (!tuning->shape_searches[i].stopped)
            return true;
    size_t cubin_jobs = tuning->assembling ? 1 : 0;
    return clr_pool_open_jobs(tuning->session->pool) > cubin_jobs;
}

void clr_tuning_run_background_jobs(clr_tuning *tuning)
{
    const json_t *hw = tuning->session->hw;
    /* A context on a GPU takes seconds to make, so the finals worker starts with the others. */
    if (!clr_hw_is_cpu(hw) && clr_pool_open_jobs(tuning->session->pool))
        clr_pool_start_finals_worker(tuning->session->pool);
    tuning->trials_ended = tuning->trials_ended || !has_trials_left(tuning);
    for (size_t i = 0; i < tuning->shape_count; i++) {
        clr_tuning_read_drift(tuning, &tuning->shape_searches[i]);
        if (!tuning->shape_searches[i].seeking_consensus)
            clr_pool_preload_finals_worker(tuning->session->pool,
                                           tuning->shape_searches[i].problem.case_id);
        /* A cubin takes longer than the last readings, and the search would wait for it. */
        if (clr_hw_is_nvidia(hw) && !tuning->trials_ended && tuning->may_have_new_binary)
            assemble_a_finalist(tuning, &tuning->shape_searches[i]);
    }
    tuning->may_have_new_binary &= tuning->assembling;
}
