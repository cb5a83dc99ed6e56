#include "tuner/session/background_jobs.h"

#include "records/base/clock.h"
#include "tuner/session/collect.h"

static const int64_t DRIFT_PERIOD_NS = 4 * CLR_NS_PER_S;
/* A slow baseline is timed less often, so that readings take little of the device's time. */
static const double DRIFT_PERIOD_RUNS = 200;

static void on_reading(clr_job *job)
{
    clr_tuning *tuning = job->context;
    for (size_t i = 0; i < tuning->shape_count; i++) {
        clr_shape_search *shape_search = &tuning->shape_searches[i];
        if (shape_search->problem.case_id != clr_job_item_case(job, 0))
            continue;
        bool read = job->result_count && job->results[0].outcome == CLR_TRIAL_OK;
        if (read)
            clr_drift_read(&shape_search->drift, (double)job->results[0].time_ns);
        else
            clr_drift_clear(&shape_search->drift);
        shape_search->drift.due_ns = 0;
        clr_tuning_announce_best(tuning, shape_search);
    }
    clr_job_destroy(job);
}

static void read_drift(clr_tuning *tuning, clr_shape_search *shape_search)
{
    clr_drift *drift = &shape_search->drift;
    if (!drift->baseline_variant || shape_search->stopped)
        return;
    if (!drift->due_ns)
        drift->due_ns = clr_now_ns() + DRIFT_PERIOD_NS +
                        (int64_t)(DRIFT_PERIOD_RUNS * clr_shape_search_best_ns(shape_search));
    if (clr_now_ns() < drift->due_ns)
        return;
    clr_binaries binaries;
    clr_binary_cache_find(tuning->session, &drift->program, NULL, &binaries);
    if (clr_binaries_best(&binaries)) {
        clr_job *job = clr_job_create("trials", &drift->program);
        clr_job_add_item(job, shape_search->problem.case_id, drift->baseline_variant);
        clr_job_flag(job, "keep", true);
        /* The binary is only loaded if the worker that held the program has been replaced. */
        clr_binary_cache_attach(tuning->session, clr_binaries_best(&binaries), job);
        job->worker = drift->worker;
        job->on_done = on_reading;
        job->context = tuning;
        drift->due_ns = INT64_MAX;
        clr_pool_submit(tuning->session->pool, job);
    } else {
        clr_drift_clear(drift);
    }
    clr_binaries_clear(&binaries);
}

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

void clr_tuning_run_background_jobs(clr_tuning *tuning)
{
    const json_t *hw = tuning->session->hw;
    /* A context on a GPU takes seconds to make, so the finals worker starts with the others. */
    if (!clr_hw_is_cpu(hw) && clr_pool_open_jobs(tuning->session->pool))
        clr_pool_start_finals_worker(tuning->session->pool);
    for (size_t i = 0; i < tuning->shape_count; i++) {
        read_drift(tuning, &tuning->shape_searches[i]);
        if (!tuning->shape_searches[i].seeking_consensus)
            clr_pool_preload_finals_worker(tuning->session->pool,
                                           tuning->shape_searches[i].problem.case_id);
        if (clr_hw_is_nvidia(hw))
            assemble_a_finalist(tuning, &tuning->shape_searches[i]);
    }
}
