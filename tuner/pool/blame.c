/*
 * Decides whose fault it is when a worker is lost.
 *
 * A failure that may be a variant's is held back while a fresh worker runs the self-test. If that
 * passes, the variant gets a second try there, and only a second failure is its result. So no
 * single outage can condemn a variant. If the self-test fails, the job waits for another worker,
 * and it is the worker's place in the pool that is given up after a few such failures.
 */
#include "support/base/alloc.h"
#include "tuner/pool/state.h"
#include "tuner/worker/protocol.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_JOB_FAILURES = 3 };

static bool is_interleaved_timing(const clr_job *job)
{
    return strcmp(clr_json_string(job->request, "type", ""), "interleave") == 0;
}

static bool in_phase(const json_t *head, const char *phase)
{
    return strcmp(clr_json_string(head, "phase", ""), phase) == 0;
}

/* The worker that replaces this one, and the next to fill in its data, begin with a self-test. */
static clr_job *stop_suspect(clr_pool *pool, clr_pool_worker *worker)
{
    clr_pool_case *filling = clr_cases_filling(pool, worker);
    if (filling)
        json_object_set_new(filling->head, "second_try", json_true());
    worker->needs_self_test = true;
    return clr_workers_lose_one(pool, worker);
}

static void retry_in_fresh_worker(clr_pool *pool, clr_pool_worker *worker)
{
    clr_job *job = stop_suspect(pool, worker);
    if (job && !job->worker_failures)
        job->worker_failures = 1;
    clr_queue_return(pool, job);
}

static void record_held(clr_job *job)
{
    clr_held_failure held = job->held;
    job->held = (clr_held_failure){0};
    do
        clr_queue_add_result(job, held.outcome, held.cause, held.head, held.identity);
    while (clr_json_flag(held.head, "in_build") && job->result_count < clr_job_item_count(job));
    json_decref(held.head);
}

void clr_blame_failure(clr_pool *pool, clr_pool_worker *worker, clr_outcome outcome,
                       clr_cause cause, json_t *head)
{
    clr_job *job = worker->job;
    if (job->is_tentative) {
        clr_queue_add_result(job, outcome, cause, head, &worker->device->identity);
        clr_queue_finish(pool, stop_suspect(pool, worker));
        return;
    }
    json_decref(job->held.head);
    job->held = (clr_held_failure){outcome, cause, json_incref(head), &worker->device->identity};
    if (!job->is_second_try) {
        retry_in_fresh_worker(pool, worker);
        return;
    }
    worker->worker_failures = 0;
    clr_workers_lose_one(pool, worker);
    record_held(job);
    clr_queue_return(pool, job);
}

/* A time-out is too dear to repeat, and a stray write counts even if it happens only once. */
static bool needs_no_second_try(const clr_held_failure *held, const clr_pool_worker *tested)
{
    return held->head && held->identity == &tested->device->identity &&
           (held->cause == CLR_CAUSE_TIME_LIMIT || held->cause == CLR_CAUSE_FAR_BEHIND ||
            held->cause == CLR_CAUSE_OUT_OF_BOUNDS);
}

void clr_blame_self_test_passed(clr_pool *pool, clr_pool_worker *worker)
{
    clr_job *job = worker->job;
    worker->needs_self_test = worker->in_self_test = false;
    if (needs_no_second_try(&job->held, worker)) {
        worker->worker_failures = 0;
        pool->totals.builds += clr_json_flag(job->held.head, "began_build");
        record_held(job);
    }
    if (clr_job_has_all_results(job) && !job->needs_binary) {
        worker->job = NULL;
        clr_queue_return(pool, job);
    } else {
        clr_queue_send(pool, worker, job);
    }
}

void clr_blame_nobody(clr_pool *pool, const clr_job *job)
{
    if (job->held.outcome == CLR_TRIAL_OK)
        return;
    char *warning = clr_must(clr_format("a failure did not repeat, so no variant is blamed: %s",
                                        clr_json_string(job->held.head, "message", "")));
    pool->warn(pool->warn_context, warning);
    free(warning);
}

static void blame_machine(clr_pool *pool, clr_pool_worker *worker, const json_t *head,
                          const clrec_error *cause)
{
    const char *advice = clr_json_string(head, "advice", "");
    clr_error_set(&pool->last_worker_failure, CLREC_FAILED,
                  "%s on %s fails its self-test, so no variant is blamed: %.1200s%s%s",
                  worker->device->identity.name,
                  clr_link_name(&pool->hosts[worker->device->host].link), cause->message,
                  *advice ? "; " : "", advice);
    worker->worker_failures += !worker->has_run_variant;
    if (worker->job) {
        json_decref(worker->job->held.head);
        worker->job->held = (clr_held_failure){0};
    }
    retry_in_fresh_worker(pool, worker);
}

/* The worker is lost through no variant's fault. Its job is tried again, but not for ever. */
static void retry_job(clr_pool *pool, clr_pool_worker *worker, const clrec_error *cause)
{
    pool->last_worker_failure = *cause;
    worker->worker_failures += !worker->has_run_variant;
    clr_job *job = stop_suspect(pool, worker);
    if (job && clr_job_has_all_results(job)) {
        job->needs_binary = false;
    } else if (job && (is_interleaved_timing(job) || job->is_tentative ||
                       ++job->worker_failures >= MAX_JOB_FAILURES)) {
        job->failure = *cause;
        clr_queue_finish(pool, job);
        return;
    }
    clr_queue_return(pool, job);
}

void clr_blame_fatal(clr_pool *pool, clr_pool_worker *worker, const json_t *head)
{
    clrec_error cause;
    clr_error_set(&cause, CLREC_FAILED, "%s",
                  clr_json_string(head, "message", "the worker gave up"));
    if (in_phase(head, CLR_PHASE_SELF_TEST)) {
        blame_machine(pool, worker, head, &cause);
        return;
    }
    if (worker->job && is_interleaved_timing(worker->job))
        worker->job->failed_item = (size_t)clr_json_int(head, "item", -1);
    retry_job(pool, worker, &cause);
}

void clr_blame_case(clr_pool *pool, clr_pool_worker *worker, clr_pool_case *filling,
                    const json_t *head, const clrec_error *cause)
{
    if (in_phase(head, CLR_PHASE_REFERENCE) && !clr_json_flag(filling->head, "second_try")) {
        json_object_set_new(filling->head, "second_try", json_true());
    } else if (!filling->failure) {
        filling->failure = clr_alloc(1, sizeof *cause);
        *filling->failure = *cause;
    }
    clr_queue_return(pool, clr_workers_lose_one(pool, worker));
}

static void describe_death(const json_t *died, clrec_error *cause)
{
    const char *phase = clr_json_string(died, "phase", CLR_PHASE_SETUP);
    const char *output = clr_json_string(died, "output", "");
    double limit_s = (double)clr_message_duration(died, "limit_ns") / 1e9;
    if (!clr_json_flag(died, "timed_out"))
        clr_error_set(cause, CLREC_FAILED, "the worker died in the %s (%s)%s%s", phase,
                      clr_json_string(died, "how", "?"), *output ? "; it last printed:\n" : "",
                      output);
    else if (clr_json_flag(died, "racing"))
        clr_error_set(cause, CLREC_FAILED, "cut short after %.3g s, far behind the best", limit_s);
    else
        clr_error_set(cause, CLREC_FAILED, "the %s took more than %.3g s", phase, limit_s);
}

/* A kill may be the system's, for memory, so it is the variant's only when it keeps happening. */
static bool may_be_variants_fault(const clr_pool_worker *worker, const json_t *died)
{
    const clr_job *job = worker->job;
    if (!job || job->result_count == clr_job_item_count(job) ||
        !(in_phase(died, CLR_PHASE_BUILD) || in_phase(died, CLR_PHASE_LAUNCH) ||
          in_phase(died, CLR_PHASE_FIRST_LAUNCH)))
        return false;
    return !clr_json_flag(died, "killed") || job->worker_failures + 1 >= MAX_JOB_FAILURES;
}

static void blame_variant(clr_pool *pool, clr_pool_worker *worker, json_t *died,
                          const clrec_error *cause)
{
    clr_job *job = worker->job;
    if (is_interleaved_timing(job)) {
        job->failure = *cause;
        job->failed_item = (size_t)clr_json_int(died, "item", -1);
        clr_queue_finish(pool, stop_suspect(pool, worker));
        return;
    }
    clr_outcome outcome = !clr_json_flag(died, "timed_out") ? CLR_TRIAL_CRASHED
                          : clr_json_flag(died, "racing")   ? CLR_TRIAL_TOO_SLOW
                                                            : CLR_TRIAL_TIMED_OUT;
    bool killed = outcome == CLR_TRIAL_CRASHED && clr_json_flag(died, "killed");
    bool building = in_phase(died, CLR_PHASE_BUILD);
    bool began_build =
        building && job->result_count == worker->first_item && !job->build_ns && !job->payload.size;
    json_object_set_new(died, "message", clr_json_text(cause->message));
    json_object_set_new(died, "in_build", json_boolean(building));
    json_object_set_new(died, "began_build", json_boolean(began_build));
    pool->totals.builds += began_build && job->is_second_try;
    clr_blame_failure(pool, worker, outcome, killed ? CLR_CAUSE_KILLED : clr_usual_cause(outcome),
                      died);
}

void clr_blame_death(clr_pool *pool, clr_pool_worker *worker, json_t *died)
{
    clrec_error cause;
    describe_death(died, &cause);
    clr_pool_case *filling = clr_cases_filling(pool, worker);
    if (in_phase(died, CLR_PHASE_SELF_TEST)) {
        blame_machine(pool, worker, died, &cause);
    } else if (in_phase(died, CLR_PHASE_REFERENCE) && !clr_json_flag(died, "killed") && filling) {
        cause.status = CLREC_BAD_INPUT;
        clr_blame_case(pool, worker, filling, died, &cause);
    } else if (may_be_variants_fault(worker, died)) {
        blame_variant(pool, worker, died, &cause);
    } else {
        retry_job(pool, worker, &cause);
    }
}
