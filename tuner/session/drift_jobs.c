#include "tuner/session/drift_jobs.h"

#include "records/base/clock.h"
#include "tuner/session/collect.h"

static const int64_t PERIOD_NS = 4 * CLR_NS_PER_S;
/* A slow baseline is timed less often, so that readings take little of the device's time. */
static const double PERIOD_RUNS = 200;

static clr_shape_search *shape_search_of(const clr_job *job)
{
    const clr_tuning *tuning = job->context;
    clr_shape_search *shape_search = tuning->shape_searches;
    while (shape_search->problem.case_id != clr_job_item_case(job, 0))
        shape_search++;
    return shape_search;
}

static clr_job *create_job(clr_tuning *tuning, const clr_shape_search *shape_search,
                           const json_t *params, const clr_digest *program)
{
    clr_job *job = clr_job_create("trials", program);
    clr_job_add_item(job, shape_search->problem.case_id, params);
    clr_job_flag(job, "keep", true);
    job->is_remeasurement = true;
    job->context = tuning;
    /* The binary is only loaded if no worker holds the program. */
    clr_binaries binaries;
    clr_binary_cache_find(tuning->session, program, NULL, &binaries);
    clr_binary_cache_attach(tuning->session, clr_binaries_best(&binaries), job);
    clr_binaries_clear(&binaries);
    return job;
}

/* 0 if the job gave none. */
static double time_ns_of(const clr_job *job)
{
    bool works = job->result_count && job->results[0].outcome == CLR_TRIAL_OK;
    return works ? (double)job->results[0].time_ns : 0;
}

static void on_remeasured(clr_job *job)
{
    clr_tuning *tuning = job->context;
    clr_shape_search *shape_search = shape_search_of(job);
    if (job->result_count && tuning->failure.status == CLREC_OK) {
        clrec_error error;
        shape_search->drift.has_remeasured = true;
        if (clr_tuning_journal(tuning, shape_search, clr_job_item_params(job, 0), job->results,
                               "timed again after a change of speed", &error) != CLREC_OK)
            tuning->failure = error;
    }
    clr_job_destroy(job);
}

static void remeasure(clr_tuning *tuning, const clr_shape_search *shape_search,
                      const json_t *params)
{
    clr_launch *launch = NULL;
    if (clr_problem_launch(&shape_search->problem, params, &launch, NULL) != CLREC_OK)
        return;
    clr_job *job = create_job(tuning, shape_search, params, &launch->build_key);
    job->on_done = on_remeasured;
    clr_pool_submit(tuning->session->pool, job);
    clr_launch_destroy(launch);
}

static void on_reading(clr_job *job)
{
    clr_tuning *tuning = job->context;
    clr_shape_search *shape_search = shape_search_of(job);
    clr_drift *drift = &shape_search->drift;
    json_t *doubtful = NULL;
    if (job->cancelled || !clr_drift_is_plausible(drift, time_ns_of(job)))
        clr_drift_set_baseline(drift, NULL, NULL, 0);
    else if (job->goes_first)
        clr_drift_calibrate(drift, time_ns_of(job));
    else
        doubtful = clr_drift_read(drift, time_ns_of(job));
    drift->worker = job->worker;
    drift->due_ns = 0;
    clr_tuning_announce_best(tuning, shape_search);
    for (size_t i = 0; i < json_array_size(doubtful); i++)
        remeasure(tuning, shape_search, json_array_get(doubtful, i));
    json_decref(doubtful);
    clr_job_destroy(job);
}

static void submit_reading(clr_tuning *tuning, clr_shape_search *shape_search, bool goes_first)
{
    clr_drift *drift = &shape_search->drift;
    clr_job *job = create_job(tuning, shape_search, drift->baseline_variant, &drift->program);
    job->worker = drift->worker;
    job->goes_first = goes_first;
    job->on_done = on_reading;
    drift->due_ns = INT64_MAX;
    clr_pool_submit(tuning->session->pool, job);
}

void clr_tuning_calibrate(clr_tuning *tuning, clr_shape_search *shape_search)
{
    if (!shape_search->drift.needs_calibration)
        return;
    const clr_finalist *leader = &shape_search->final.finalists[0];
    shape_search->drift.needs_calibration = false;
    clr_drift_set_baseline(&shape_search->drift, leader->params, &leader->build_key,
                           leader->search_ns);
    submit_reading(tuning, shape_search, true);
}

bool clr_shape_search_awaits_reading(const clr_shape_search *shape_search)
{
    const clr_drift *drift = &shape_search->drift;
    return drift->baseline_variant && json_array_size(drift->recent) &&
           shape_search->counts[CLR_TRIAL_OK] > 1;
}

void clr_tuning_read_drift(clr_tuning *tuning, clr_shape_search *shape_search)
{
    clr_drift *drift = &shape_search->drift;
    if (!drift->baseline_variant || drift->due_ns == INT64_MAX)
        return;
    if (!drift->due_ns)
        drift->due_ns = clr_now_ns() + PERIOD_NS +
                        (int64_t)(PERIOD_RUNS * clr_shape_search_best_ns(shape_search));
    if (drift->is_unconfirmed || (clr_shape_search_awaits_reading(shape_search) &&
                                  (tuning->trials_ended || clr_now_ns() >= drift->due_ns)))
        submit_reading(tuning, shape_search, false);
}
