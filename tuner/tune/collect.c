/* Results on their way from the pool to the journal and the standings. */
#include "records/base/clock.h"
#include "tuner/tune/run.h"

clrec_status clr_run_journal(clr_run *run, const clr_contest *contest, const json_t *params,
                             const clr_result *result, clrec_error *error)
{
    bool works = result->outcome == CLR_TRIAL_OK;
    clr_trial trial = {
        .op_key = run->trial_key,
        .identity = result->identity ? result->identity : clr_pool_identity(run->session->pool),
        .shape = contest->target.env->shape,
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

void clr_run_announce_best(clr_run *run, const clr_contest *contest)
{
    double factor = contest->drift.factor;
    clr_pool_set_best(run->session->pool, contest->target.case_id,
                      factor * clr_contest_best_ns(contest), factor * clr_contest_bar_ns(contest));
}

clrec_status clr_run_conclude(clr_run *run, clr_contest *contest, const json_t *params,
                              const clr_result *result, clrec_error *error)
{
    double best_ns = clr_contest_best_ns(contest);
    double bar_ns = clr_contest_bar_ns(contest);
    CLR_TRY(clr_run_journal(run, contest, params, result, error));
    CLR_TRY(clr_contest_score(contest, params, result->outcome,
                              (double)result->time_ns / contest->drift.factor, result->message,
                              false, error));
    run->new_trials += result->outcome != CLR_TRIAL_REJECTED;
    if (best_ns != clr_contest_best_ns(contest) || bar_ns != clr_contest_bar_ns(contest))
        clr_run_announce_best(run, contest);
    return CLREC_OK;
}

static void on_result(clr_job *job, size_t item)
{
    clr_run *run = job->context;
    const clr_result *result = &job->results[item];
    const json_t *params = clr_job_item_params(job, item);
    clr_contest *contest = run->contests;
    while (contest->target.case_id != clr_job_item_case(job, item))
        contest++;
    if (run->shares_programs && clr_json_flag(result->head, "in_build"))
        clr_table_put(&run->doomed, &job->program, 1 + (uint64_t)result->outcome);
    contest->election.running -= contest->electing;
    clrec_error error;
    if (contest->electing && result->outcome == CLR_TRIAL_OK)
        clr_election_vote(&contest->election, params, json_object_get(result->head, "fingerprint"));
    else if (run->failure.status == CLREC_OK &&
             clr_run_conclude(run, contest, params, result, &error) != CLREC_OK)
        run->failure = error;
}

/* Workers judge by a bar that is behind the news, and storing a binary waits for the disk. */
static bool has_been_overtaken(const clr_run *run, const clr_job *job)
{
    if (run->session->keep_all || run->shares_programs)
        return false;
    const clr_final *final = &run->contests[0].final;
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
    if ((error.status != CLREC_OK || clr_stock_put(run->session, job, &error) != CLREC_OK) &&
        run->failure.status == CLREC_OK)
        run->failure = error;
    /* The first to have a leader's binary keeps its program too, and can serve as the yardstick. */
    for (size_t i = 0; job->binary.size && i < run->contest_count; i++) {
        clr_contest *contest = &run->contests[i];
        const clr_finalist *leader = &contest->final.finalists[0];
        if (contest->final.count && contest->drift.baseline_ns <= 0 &&
            contest->drift.due_ns != INT64_MAX &&
            clr_digest_equal(&leader->build_key, &job->program)) {
            clr_drift_clear(&contest->drift);
            contest->drift.yardstick = json_incref(leader->params);
            contest->drift.program = job->program;
            contest->drift.worker = job->worker;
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
