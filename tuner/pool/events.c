/*
 * Handles workers' messages, which are checked like any other input, and decides whose fault it is
 * when a worker dies.
 */
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/measure/timer.h"
#include "tuner/pool/state.h"
#include "tuner/worker/protocol.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_JOB_FAILURES = 3 };

/* A duration from a message: never negative, and small enough to add up. */
static int64_t duration(const json_t *head, const char *key)
{
    int64_t value = clr_json_int(head, key, 0);
    return value < 0 || value > 1000000 * CLR_NS_PER_S ? 0 : value;
}

static bool is_interleaved_timing(const clr_job *job)
{
    return strcmp(clr_json_string(job->request, "type", ""), "interleave") == 0;
}

/* Keeps a reference to `head`. */
static void add_result(clr_job *job, clr_outcome outcome, clr_cause cause, json_t *head,
                       const clr_pool_device *device)
{
    size_t item = job->result_count++;
    job->results[item] = (clr_job_result){.outcome = outcome,
                                          .cause = cause,
                                          .in_build = clr_json_flag(head, "in_build"),
                                          .time_ns = duration(head, "time_ns"),
                                          .spread_ns = duration(head, "spread_ns"),
                                          .launches = duration(head, "launches"),
                                          .build_ns = job->build_ns,
                                          .limit_ns = duration(head, "limit_ns"),
                                          .message = clr_json_string(head, "message", ""),
                                          .head = json_incref(head),
                                          .identity = &device->identity};
    job->build_ns = 0;
    if (job->on_result)
        job->on_result(job, item);
}

static void count_busy_time(clr_pool *pool, const clr_pool_worker *worker)
{
    if (worker->job && !worker->is_finals_worker)
        pool->totals.busy_ns += clr_now_ns() - worker->job_began_ns;
}

static clr_job *stop_worker(clr_pool *pool, clr_pool_worker *worker)
{
    count_busy_time(pool, worker);
    return clr_workers_stop_one(pool, worker);
}

static clrec_status on_result(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                              clrec_error *error)
{
    clr_job *job = worker->job;
    json_t *head = message->head;
    clr_outcome outcome;
    if (!job || job->result_count == clr_job_item_count(job) ||
        !clr_outcome_parse(clr_json_string(head, "outcome", ""), &outcome) ||
        (outcome == CLR_TRIAL_OK && !clr_json_flag(job->request, "untimed") &&
         duration(head, "time_ns") <= 0))
        return clr_fail(error, CLREC_DAMAGED, "a worker sent a result that makes no sense");
    if (!worker->is_finals_worker) {
        pool->totals.wait_ns += duration(head, "wait_ns");
        pool->totals.device_ns += duration(head, "device_ns");
    }
    if (clr_json_flag(head, "host_clock") && !pool->totals.host_clock) {
        pool->totals.host_clock = true;
        pool->warn(pool->warn_context, CLR_HOST_CLOCK_WARNING);
    }
    worker->has_run_variant |= outcome != CLR_TRIAL_BUILD_FAILED;
    worker->worker_failures = job->worker_failures = 0;
    clr_cause cause;
    if (outcome == CLR_TRIAL_OK || !clr_cause_parse(clr_json_string(head, "cause", NULL), &cause))
        cause = clr_usual_cause(outcome);
    add_result(job, outcome, cause, head, worker->device);
    if (clr_json_flag(head, "retire"))
        clr_queue_return(pool, stop_worker(pool, worker));
    return CLREC_OK;
}

static clrec_status on_done(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                            clrec_error *error)
{
    clr_job *job = worker->job;
    if (!job || job->result_count != clr_job_item_count(job))
        return clr_fail(error, CLREC_DAMAGED, "a worker ended a job that it had not done");
    count_busy_time(pool, worker);
    pool->totals.binary_ns += duration(message->head, "binary_ns");
    pool->hosts[worker->device->host].losses = 0;
    worker->job = NULL;
    clr_text_append(&job->binary, message->payload, message->payload_size);
    clr_must(clr_text_reserve(&job->binary, 0));
    json_t *launched = json_object_get(message->head, "launched");
    job->launched = json_is_object(launched) ? json_incref(launched) : NULL;
    job->identity = &worker->device->identity;
    if (!job->result_count)
        clr_message_get_error(message->head, &job->failure);
    clr_queue_finish(pool, job);
    return CLREC_OK;
}

static void fail_case(clr_pool *pool, clr_pool_worker *worker, clr_pool_case *filling,
                      const clrec_error *cause)
{
    if (filling && !filling->failure) {
        filling->failure = clr_alloc(1, sizeof *cause);
        *filling->failure = *cause;
    }
    clr_queue_return(pool, stop_worker(pool, worker));
}

static clrec_status on_filled(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                              clrec_error *error)
{
    int64_t id = clr_json_int(message->head, "case", -1);
    if (id < 0 || (uint64_t)id >= pool->case_count ||
        pool->cases[id].fillers[worker->device->host] != worker->number)
        return clr_fail(error, CLREC_DAMAGED, "a worker prepared data that nobody asked for");
    clrec_error cause;
    if (clr_message_get_error(message->head, &cause) == CLREC_OK) {
        pool->cases[id].fillers[worker->device->host] = CLR_CASE_FILLED;
        return CLREC_OK;
    }
    fail_case(pool, worker, &pool->cases[id], &cause);
    return CLREC_OK;
}

/* The worker is lost through no variant's fault. Its job is tried again, but not for ever. */
static void retry_job(clr_pool *pool, clr_pool_worker *worker, const clrec_error *cause)
{
    pool->last_worker_failure = *cause;
    worker->worker_failures += !worker->has_run_variant;
    clr_job *job = stop_worker(pool, worker);
    bool has_all = job && job->result_count && job->result_count == clr_job_item_count(job);
    if (job && !has_all &&
        (is_interleaved_timing(job) || ++job->worker_failures >= MAX_JOB_FAILURES)) {
        job->failure = *cause;
        clr_queue_finish(pool, job);
    } else {
        clr_queue_return(pool, job);
    }
}

static clrec_status on_fatal(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                             clrec_error *error)
{
    (void)error;
    clrec_error cause;
    clr_error_set(&cause, CLREC_FAILED, "%s",
                  clr_json_string(message->head, "message", "the worker gave up"));
    if (worker->job && is_interleaved_timing(worker->job))
        worker->job->failed_item = (size_t)clr_json_int(message->head, "item", -1);
    retry_job(pool, worker, &cause);
    return CLREC_OK;
}

static void describe_death(const json_t *died, clrec_error *cause)
{
    const char *phase = clr_json_string(died, "phase", CLR_PHASE_SETUP);
    const char *output = clr_json_string(died, "output", "");
    double limit_s = (double)duration(died, "limit_ns") / 1e9;
    if (!clr_json_flag(died, "timed_out"))
        clr_error_set(cause, CLREC_FAILED, "the worker died in the %s (%s)%s%s", phase,
                      clr_json_string(died, "how", "?"), *output ? "; it last printed:\n" : "",
                      output);
    else if (clr_json_flag(died, "racing"))
        clr_error_set(cause, CLREC_FAILED, "cut short after %.3g s, far behind the best", limit_s);
    else
        clr_error_set(cause, CLREC_FAILED, "the %s took more than %.3g s", phase, limit_s);
}

/*
 * A death in a launch is the variant's, and so is a build that takes too long. A build that crashes
 * may have met a heap that an earlier variant spoilt, and a kill may be the system's, for memory:
 * those are the variant's only when they happen in a fresh worker, or again.
 */
static bool is_variants_fault(const clr_pool_worker *worker, const json_t *died)
{
    const char *phase = clr_json_string(died, "phase", "");
    bool building = strcmp(phase, CLR_PHASE_BUILD) == 0;
    if (!worker->job || worker->job->result_count == clr_job_item_count(worker->job) ||
        !(building || strcmp(phase, CLR_PHASE_LAUNCH) == 0 ||
          strcmp(phase, CLR_PHASE_FIRST_LAUNCH) == 0))
        return false;
    if (clr_json_flag(died, "killed"))
        return worker->job->worker_failures + 1 >= MAX_JOB_FAILURES;
    return clr_json_flag(died, "timed_out") || !building || !worker->has_run_variant;
}

static void record_variant_death(clr_pool *pool, clr_pool_worker *worker, json_t *died,
                                 const clrec_error *cause)
{
    const clr_pool_device *device = worker->device;
    bool building = strcmp(clr_json_string(died, "phase", ""), CLR_PHASE_BUILD) == 0;
    bool first = worker->job->result_count == worker->first_item;
    clr_job *job = stop_worker(pool, worker);
    if (is_interleaved_timing(job)) {
        job->failure = *cause;
        job->failed_item = (size_t)clr_json_int(died, "item", -1);
        clr_queue_finish(pool, job);
        return;
    }
    clr_outcome outcome = !clr_json_flag(died, "timed_out") ? CLR_TRIAL_CRASHED
                          : clr_json_flag(died, "racing")   ? CLR_TRIAL_TOO_SLOW
                                                            : CLR_TRIAL_TIMED_OUT;
    bool killed = outcome == CLR_TRIAL_CRASHED && clr_json_flag(died, "killed");
    json_object_set_new(died, "message", clr_json_text(cause->message));
    json_object_set_new(died, "in_build", json_boolean(building));
    pool->totals.builds += building && first && !job->build_ns && !job->payload.size;
    job->worker_failures = 0;
    do
        add_result(job, outcome, killed ? CLR_CAUSE_KILLED : clr_usual_cause(outcome), died,
                   device);
    while (building && job->result_count < clr_job_item_count(job));
    clr_queue_return(pool, job);
}

static clrec_status on_died(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                            clrec_error *error)
{
    (void)error;
    clrec_error cause;
    describe_death(message->head, &cause);
    if (strcmp(clr_json_string(message->head, "phase", ""), CLR_PHASE_REFERENCE) == 0 &&
        !clr_json_flag(message->head, "killed") && clr_cases_filling(pool, worker)) {
        cause.status = CLREC_BAD_INPUT;
        fail_case(pool, worker, clr_cases_filling(pool, worker), &cause);
    } else if (is_variants_fault(worker, message->head)) {
        record_variant_death(pool, worker, message->head, &cause);
    } else {
        retry_job(pool, worker, &cause);
    }
    return CLREC_OK;
}

static clrec_status on_opened(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                              clrec_error *error)
{
    (void)message;
    (void)error;
    worker->ready = true;
    if (!pool->totals.first_ready_ns)
        pool->totals.first_ready_ns = clr_now_ns();
    return CLREC_OK;
}

static clrec_status on_built(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                             clrec_error *error)
{
    if (!worker->job)
        return clr_fail(error, CLREC_DAMAGED, "a worker built what nobody asked for");
    worker->job->build_ns = duration(message->head, "build_ns");
    pool->totals.build_ns += worker->job->build_ns;
    pool->totals.builds++;
    return CLREC_OK;
}

static const struct {
    const char *type;
    clrec_status (*handle)(clr_pool *, clr_pool_worker *, const clr_message *, clrec_error *);
} EVENTS[] = {
    {"result", on_result}, {"done", on_done},   {"built", on_built}, {"opened", on_opened},
    {"filled", on_filled}, {"fatal", on_fatal}, {"died", on_died},
};

clrec_status clr_events_handle(clr_pool *pool, size_t host, const clr_message *message,
                               clrec_error *error)
{
    /* Messages from a worker that was stopped may still be on their way. */
    clr_pool_worker *worker = clr_worker_by_number(pool, message->worker);
    if (!worker || worker->device->host != host)
        return CLREC_OK;
    for (size_t i = 0; i < CLR_COUNT(EVENTS); i++)
        if (clr_message_is(message, EVENTS[i].type))
            return EVENTS[i].handle(pool, worker, message, error);
    return clr_fail(error, CLREC_DAMAGED, "a worker sent a message of an unknown type");
}
