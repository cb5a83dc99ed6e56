/* Results on their way from the pool to the journal and the standings. */
#include "records/base/clock.h"
#include "tuner/session/run.h"

clrec_status clr_run_journal(clr_run *run, const clr_shape_search *shape_search,
                             const json_t *params, const clr_job_result *result, clrec_error *error)
{
    bool works = result->outcome == CLR_TRIAL_OK;
    clr_trial trial = {
        .op_key = run->trial_key,
        .identity = result->identity ? result->identity : clr_pool_identity(run->session->pool),
        .shape = shape_search->problem.env->shape,
        .params = params,
        .outcome = result->outcome,
        .time_ns = works ? result->time_ns : 0,
        .spread_ns = works ? result->spread_ns : 0,
        .launches = result->launches,
        .build_ns = result->build_ns,
        .limit_ns = result->outcome == CLR_TRIAL_TIMED_OUT ? clr_pool_timeout_ns(run->session->pool)
                    : result->outcome == CLR_TRIAL_TOO_SLOW ? result->limit_ns
                                                            : 0,
        .ended_ns = clr_wall_ns(),
        .elapsed_ns = clr_now_ns() - run->options.began_ns,
        .message = works ? NULL : result->message};
    return clr_journal_append(run->journal, &trial, error);
}

void clr_run_announce_best(clr_run *run, const clr_shape_search *shape_search)
{
    double factor = shape_search->drift.factor;
    clr_pool_set_best(run->session->pool, shape_search->problem.case_id,
                      factor * clr_shape_search_best_ns(shape_search),
                      factor * clr_shape_search_cutoff_ns(shape_search));
}

clrec_status clr_run_conclude(clr_run *run, clr_shape_search *shape_search, const json_t *params,
                              const clr_job_result *result, clrec_error *error)
{
    double best_ns = clr_shape_search_best_ns(shape_search);
    double cutoff_ns = clr_shape_search_cutoff_ns(shape_search);
    CLR_TRY(clr_run_journal(run, shape_search, params, result, error));
    CLR_TRY(clr_shape_search_score(shape_search, params, result->outcome,
                                   (double)result->time_ns / shape_search->drift.factor,
                                   result->message, false, error));
    run->new_trials += result->outcome != CLR_TRIAL_REJECTED;
    if (best_ns != clr_shape_search_best_ns(shape_search) ||
        cutoff_ns != clr_shape_search_cutoff_ns(shape_search))
        clr_run_announce_best(run, shape_search);
    return CLREC_OK;
}

static void on_result(clr_job *job, size_t item)
{
    clr_run *run = job->context;
    const clr_job_result *result = &job->results[item];
    const json_t *params = clr_job_item_params(job, item);
    clr_shape_search *shape_search = run->shape_searches;
    while (shape_search->problem.case_id != clr_job_item_case(job, item))
        shape_search++;
    if (run->shares_programs && clr_json_flag(result->head, "in_build"))
        clr_digest_map_put(&run->failed_builds, &job->program, 1 + (uint64_t)result->outcome);
    shape_search->consensus.running -= shape_search->seeking_consensus;
    clrec_error error;
    if (shape_search->seeking_consensus && result->outcome == CLR_TRIAL_OK)
        clr_consensus_vote(&shape_search->consensus, params,
                           json_object_get(result->head, "fingerprint"));
    else if (run->failure.status == CLREC_OK &&
             clr_run_conclude(run, shape_search, params, result, &error) != CLREC_OK)
        run->failure = error;
}

/* Workers judge by a bar that is behind the news, and storing a binary waits for the disk. */
static bool has_been_overtaken(const clr_run *run, const clr_job *job)
{
    if (run->session->keep_all || run->shares_programs)
        return false;
    const clr_final *final = &run->shape_searches[0].final;
    for (size_t i = 0; i < final->count; i++)
        if (clr_digest_equal(&final->finalists[i].build_key, &job->program))
            return false;
    return true;
}

static void on_done(clr_job *job)
{
    clr_run *run = job->context;
    if (has_been_overtaken(run, job))
        clr_text_free(&job->binary);
    clrec_error error = job->failure;
    if ((error.status != CLREC_OK || clr_binary_cache_put(run->session, job, &error) != CLREC_OK) &&
        run->failure.status == CLREC_OK)
        run->failure = error;
    /* The first to have a leader's binary keeps its program too, and can serve as the yardstick. */
    for (size_t i = 0; job->binary.size && i < run->shape_count; i++) {
        clr_shape_search *shape_search = &run->shape_searches[i];
        const clr_finalist *leader = &shape_search->final.finalists[0];
        if (shape_search->final.count && shape_search->drift.baseline_ns <= 0 &&
            shape_search->drift.due_ns != INT64_MAX &&
            clr_digest_equal(&leader->build_key, &job->program)) {
            clr_drift_clear(&shape_search->drift);
            shape_search->drift.baseline_variant = json_incref(leader->params);
            shape_search->drift.program = job->program;
            shape_search->drift.worker = job->worker;
        }
    }
    clr_job_destroy(job);
}

clr_job *clr_run_job(clr_run *run, const clr_digest *program)
{
    clr_job *job = clr_job_create("trials", program);
    job->on_result = on_result;
    job->on_done = on_done;
    job->context = run;
    clr_job_flag(job, "race", run->options.race);
    clr_job_flag(job, "keep", run->shares_programs);
    return job;
}
