#include "tuner/session/collect.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/session/siblings.h"

#include <math.h>

static int64_t scaled_ns(const clr_shape_search *shape_search, int64_t measured_ns)
{
    return (int64_t)ceil((double)measured_ns / shape_search->drift.factor);
}

clrec_status clr_tuning_journal(clr_tuning *tuning, const clr_shape_search *shape_search,
                                const json_t *params, const clr_job_result *result,
                                const char *remark, clrec_error *error)
{
    bool works = result->outcome == CLR_TRIAL_OK;
    clr_trial trial = {
        .op_key = tuning->trial_key,
        .identity = result->identity ? result->identity : clr_pool_identity(tuning->session->pool),
        .shape = shape_search->problem.env->shape,
        .params = params,
        .outcome = result->outcome,
        .cause = result->cause,
        .time_ns = works ? scaled_ns(shape_search, result->time_ns) : 0,
        .spread_ns = works ? scaled_ns(shape_search, result->spread_ns) : 0,
        .measured_ns = works && shape_search->drift.factor != 1 ? result->time_ns : 0,
        .launches = result->launches,
        .build_ns = result->build_ns,
        .limit_ns = result->outcome == CLR_TRIAL_TIMED_OUT
                        ? clr_pool_timeout_ns(tuning->session->pool)
                    : result->outcome == CLR_TRIAL_TOO_SLOW ? result->limit_ns
                                                            : 0,
        .ended_ns = clr_wall_ns(),
        .elapsed_ns = clr_now_ns() - tuning->options.began_ns,
        .resources = json_object_get(result->head, "resources"),
        .message = works ? remark : result->message,
        .overrules = works && tuning->session->retry_failed};
    if (result->cause == CLR_CAUSE_LAUNCH_TOO_LONG) {
        trial.measured_ns = result->time_ns;
        trial.limit_ns = tuning->session->max_launch_ns;
    }
    if (trial.overrules || clr_job_result_refutes(result))
        trial.kernel_key = tuning->kernel_key;
    return clr_journal_append(tuning->journal, &trial, error);
}

void clr_tuning_announce_best(clr_tuning *tuning, const clr_shape_search *shape_search)
{
    double factor = shape_search->drift.factor;
    clr_pool_set_best(tuning->session->pool, shape_search->problem.case_id,
                      factor * clr_shape_search_best_ns(shape_search),
                      factor * clr_shape_search_cutoff_ns(shape_search));
}

clrec_status clr_tuning_record_result(clr_tuning *tuning, clr_shape_search *shape_search,
                                      const json_t *params, const clr_job_result *result,
                                      clrec_error *error)
{
    double best_ns = clr_shape_search_best_ns(shape_search);
    double cutoff_ns = clr_shape_search_cutoff_ns(shape_search);
    CLR_TRY(clr_tuning_journal(tuning, shape_search, params, result, NULL, error));
    if (result->outcome == CLR_TRIAL_OK)
        clr_drift_note_trial(&shape_search->drift, params, (double)result->time_ns);
    if (result->outcome == CLR_TRIAL_OK)
        clr_shape_search_avoid_spill(shape_search, params,
                                     json_object_get(result->head, "resources"),
                                     (double)scaled_ns(shape_search, result->time_ns));
    CLR_TRY(clr_shape_search_score(shape_search, params, result->outcome, result->cause,
                                   (double)scaled_ns(shape_search, result->time_ns),
                                   result->message, false, error));
    tuning->new_trials += result->outcome != CLR_TRIAL_REJECTED;
    if (best_ns != clr_shape_search_best_ns(shape_search) ||
        cutoff_ns != clr_shape_search_cutoff_ns(shape_search))
        clr_tuning_announce_best(tuning, shape_search);
    return CLREC_OK;
}

void clr_tuning_collect(clr_tuning *tuning, const clr_job *job, size_t item)
{
    const clr_job_result *result = &job->results[item];
    const json_t *params = clr_job_item_params(job, item);
    clr_shape_search *shape_search = tuning->shape_searches;
    while (shape_search->problem.case_id != clr_job_item_case(job, item))
        shape_search++;
    if (result->in_build)
        clr_must(clr_map_put(&tuning->failed_builds, clr_digest_prefix(&job->code),
                             result->outcome + (uint64_t)result->cause * CLR_OUTCOME_COUNT));
    shape_search->consensus.running -= shape_search->seeking_consensus;
    clrec_error error;
    if (result->cause == CLR_CAUSE_UNDECLARED_OUTPUT)
        clr_error_set(&tuning->failure, CLREC_BAD_INPUT, "%s", result->message);
    else if (shape_search->seeking_consensus && result->outcome == CLR_TRIAL_OK)
        clr_consensus_vote(&shape_search->consensus, params,
                           json_object_get(result->head, "fingerprint"));
    else if (tuning->failure.status == CLREC_OK &&
             clr_tuning_record_result(tuning, shape_search, params, result, &error) != CLREC_OK)
        tuning->failure = error;
    if (result->outcome == CLR_TRIAL_OK && !shape_search->seeking_consensus && !job->is_tentative)
        clr_siblings_note_result(shape_search, params, &job->code,
                                 (double)scaled_ns(shape_search, result->time_ns));
}

static void on_result(clr_job *job, size_t item)
{
    clr_tuning *tuning = job->context;
    const clr_job_result *result = &job->results[item];
    if (result->build_ns && !result->in_build) {
        tuning->build_costs.alone_count++;
        tuning->build_costs.alone_ns += (double)result->build_ns;
    }
    clr_tuning_collect(tuning, job, item);
}

/*
 * Whether the job's variant is no longer a finalist. A worker sends a binary by the cutoff that it
 * last heard, and storing one that is not needed would wait for the disk.
 */
static bool has_been_overtaken(const clr_tuning *tuning, const clr_job *job)
{
    if (tuning->session->options.keep_all || tuning->shares_programs)
        return false;
    const clr_final_round *final = &tuning->shape_searches[0].final;
    for (size_t i = 0; i < final->count; i++)
        if (clr_digest_equal(&final->finalists[i].build_key, &job->program))
            return false;
    return true;
}

static void on_done(clr_job *job)
{
    clr_tuning *tuning = job->context;
    tuning->may_have_new_binary = true;
    if (has_been_overtaken(tuning, job))
        clr_text_free(&job->binary);
    clrec_error error = job->failure;
    if ((error.status != CLREC_OK ||
         clr_binary_cache_put(tuning->session, job, &error) != CLREC_OK) &&
        tuning->failure.status == CLREC_OK)
        tuning->failure = error;
    /*
     * The worker that built the fastest variant keeps its program, so that is the drift baseline.
     */
    for (size_t i = 0; job->binary.size && i < tuning->shape_count; i++) {
        clr_shape_search *shape_search = &tuning->shape_searches[i];
        const clr_finalist *leader = &shape_search->final.finalists[0];
        if (shape_search->final.count && shape_search->drift.baseline_ns <= 0 &&
            shape_search->drift.due_ns != INT64_MAX &&
            clr_digest_equal(&leader->build_key, &job->program)) {
            clr_drift_set_baseline(&shape_search->drift, leader->params, &job->program,
                                   leader->search_ns);
            shape_search->drift.worker = job->worker;
        }
    }
    clr_job_destroy(job);
}

/*
 * A search that leaves most of its space untried loses no more by one bad reading than by one
 * variant that it never reached. Any other search may be taken to have found the very best.
 */
static bool may_cover_a_space(const clr_tuning *tuning)
{
    const double large = 5000;
    double shards = fmax(tuning->options.search.shard_count, 1);
    for (size_t i = 0; i < tuning->shape_count; i++) {
        const clr_shape_search *shape_search = &tuning->shape_searches[i];
        double share = shape_search->domain->valid / shards;
        if (share <= large || (!tuning->options.deadline_ns &&
                               2 * (double)clr_search_planned(shape_search->search) > share))
            return true;
    }
    return false;
}

clr_job *clr_tuning_create_job(clr_tuning *tuning, const clr_digest *program)
{
    clr_job *job = clr_job_create("trials", program);
    job->on_result = on_result;
    job->on_done = on_done;
    job->context = tuning;
    clr_job_flag(job, "race", tuning->options.race);
    clr_job_flag(job, "read_twice", may_cover_a_space(tuning));
    clr_job_flag(job, "keep", true);
    clr_job_flag(job, "free_buffers", tuning->options.shared_journal);
    return job;
}
