#include "records/base/clock.h"
#include "tuner/session/run.h"

static const int64_t DRIFT_PERIOD_NS = 4 * CLR_NS_PER_S;
/* A slow yardstick is read less often, so that readings take little of the device's time. */
static const double DRIFT_PERIOD_RUNS = 200;

static void on_reading(clr_job *job)
{
    clr_run *run = job->context;
    for (size_t i = 0; i < run->shape_count; i++) {
        clr_shape_search *shape_search = &run->shape_searches[i];
        if (shape_search->problem.case_id != clr_job_item_case(job, 0))
            continue;
        bool read = job->result_count && job->results[0].outcome == CLR_TRIAL_OK;
        if (read)
            clr_drift_read(&shape_search->drift, (double)job->results[0].time_ns);
        else
            clr_drift_clear(&shape_search->drift);
        shape_search->drift.due_ns = 0;
        clr_run_announce_best(run, shape_search);
    }
    clr_job_destroy(job);
}

static void read_drift(clr_run *run, clr_shape_search *shape_search)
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
    clr_binary_cache_find(run->session, &drift->program, NULL, &binaries);
    if (clr_binaries_best(&binaries)) {
        clr_job *job = clr_job_create("trials", &drift->program);
        clr_job_add_item(job, shape_search->problem.case_id, drift->baseline_variant);
        clr_job_flag(job, "keep", true);
        /* In case its worker has been replaced. */
        clr_binary_cache_attach(run->session, clr_binaries_best(&binaries), job);
        job->worker = drift->worker;
        job->on_done = on_reading;
        job->context = run;
        drift->due_ns = INT64_MAX;
        clr_pool_submit(run->session->pool, job);
    } else {
        clr_drift_clear(drift);
    }
    clr_binaries_clear(&binaries);
}

static void on_cubin(clr_job *job)
{
    clr_run *run = job->context;
    for (size_t i = 0; i < run->shape_count; i++) {
        clr_final *final = &run->shape_searches[i].final;
        for (size_t k = 0; k < final->count; k++)
            if (final->finalists[k].assembled &&
                clr_digest_equal(&final->finalists[k].build_key, &job->program))
                clr_finalist_take_cubin(&final->finalists[k], job);
    }
    run->assembling = false;
    clr_job_destroy(job);
}

static void assemble_a_leader(clr_run *run, clr_shape_search *shape_search)
{
    for (size_t i = 0; i < shape_search->final.count && !run->assembling; i++) {
        clr_finalist *leader = &shape_search->final.finalists[i];
        if (leader->assembled || leader->resumed)
            continue;
        clr_finalist_fetch(run->session, leader);
        clr_job *job = clr_finalist_assembly(run->session, leader);
        if (!job)
            continue;
        job->on_done = on_cubin;
        job->context = run;
        run->assembling = true;
        clr_pool_submit(run->session->pool, job);
    }
}

void clr_run_background_jobs(clr_run *run)
{
    const json_t *hw = run->session->hw;
    /* A context on a GPU takes seconds to make, so the judge starts with the others. */
    if (!clr_hw_is_cpu(hw) && clr_pool_open_jobs(run->session->pool))
        clr_pool_start_finals_worker(run->session->pool);
    for (size_t i = 0; i < run->shape_count; i++) {
        read_drift(run, &run->shape_searches[i]);
        if (!run->shape_searches[i].seeking_consensus)
            clr_pool_preload_finals_worker(run->session->pool,
                                           run->shape_searches[i].problem.case_id);
        if (clr_hw_is_nvidia(hw))
            assemble_a_leader(run, &run->shape_searches[i]);
    }
}
