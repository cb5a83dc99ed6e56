/* Handles workers' messages, which are checked like any other input. */
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/measure/timer.h"
#include "tuner/pool/state.h"

static clrec_status on_result(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                              clrec_error *error)
{
    clr_job *job = worker->job;
    json_t *head = message->head;
    clr_outcome outcome;
    /* The items are launched again only for the binary's sake, and their results are known. */
    if (job && job->needs_binary) {
        worker->has_run_variant = true;
        return CLREC_OK;
    }
    if (!job || worker->in_self_test || job->result_count == clr_job_item_count(job) ||
        !clr_outcome_parse(clr_json_string(head, "outcome", ""), &outcome) ||
        (outcome == CLR_TRIAL_OK && !clr_json_flag(job->request, "untimed") &&
         clr_message_duration(head, "time_ns") <= 0))
        return clr_fail(error, CLREC_DAMAGED, "a worker sent a result that makes no sense");
    if (!worker->is_finals_worker) {
        pool->totals.wait_ns += clr_message_duration(head, "wait_ns");
        pool->totals.device_ns += clr_message_duration(head, "device_ns");
    }
    if (clr_json_flag(head, "host_clock") && !pool->totals.host_clock) {
        pool->totals.host_clock = true;
        pool->warn(pool->warn_context, CLR_HOST_CLOCK_WARNING);
    }
    clr_cause cause;
    if (outcome == CLR_TRIAL_OK || !clr_cause_parse(clr_json_string(head, "cause", NULL), &cause))
        cause = clr_usual_cause(outcome);
    /* Even an `ok` is held back then: it is that of an audit which the driver cut short. */
    if (clr_json_flag(head, "retire")) {
        clr_blame_failure(pool, worker, outcome, cause, head);
        return CLREC_OK;
    }
    worker->has_run_variant |= outcome != CLR_TRIAL_BUILD_FAILED;
    worker->worker_failures = 0;
    if (outcome == CLR_TRIAL_OK)
        clr_blame_nobody(pool, job);
    clr_queue_add_result(job, outcome, cause, head, &worker->device->identity);
    return CLREC_OK;
}

static clrec_status on_done(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                            clrec_error *error)
{
    clr_job *job = worker->job;
    if (!job || worker->in_self_test || job->result_count != clr_job_item_count(job))
        return clr_fail(error, CLREC_DAMAGED, "a worker ended a job that it had not done");
    clr_workers_count_busy_time(pool, worker);
    pool->totals.binary_ns += clr_message_duration(message->head, "binary_ns");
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

static void keep_gaps(clr_pool *pool, clr_pool_case *filled, json_t *gaps)
{
    if (filled->gaps || !json_is_array(gaps))
        return;
    for (size_t i = 0; i < json_array_size(gaps); i++)
        clr_pool_warn_of_gap(pool, json_array_get(gaps, i));
    filled->gaps = json_incref(gaps);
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
        keep_gaps(pool, &pool->cases[id], json_object_get(message->head, "gaps"));
        return CLREC_OK;
    }
    clr_blame_case(pool, worker, &pool->cases[id], message->head, &cause);
    return CLREC_OK;
}

static clrec_status on_fatal(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                             clrec_error *error)
{
    (void)error;
    clr_blame_fatal(pool, worker, message->head);
    return CLREC_OK;
}

static clrec_status on_died(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                            clrec_error *error)
{
    (void)error;
    clr_blame_death(pool, worker, message->head);
    return CLREC_OK;
}

static clrec_status on_tested(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                              clrec_error *error)
{
    (void)message;
    if (!worker->in_self_test)
        return clr_fail(error, CLREC_DAMAGED, "a worker ran a self-test that nobody asked for");
    clr_blame_self_test_passed(pool, worker);
    return CLREC_OK;
}

static clrec_status on_opened(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                              clrec_error *error)
{
    (void)message;
    (void)error;
    worker->ready = true;
    pool->hosts[worker->device->host].next_start_ns = 0;
    if (!pool->totals.first_ready_ns)
        pool->totals.first_ready_ns = clr_now_ns();
    return CLREC_OK;
}

static clrec_status on_built(clr_pool *pool, clr_pool_worker *worker, const clr_message *message,
                             clrec_error *error)
{
    if (!worker->job)
        return clr_fail(error, CLREC_DAMAGED, "a worker built what nobody asked for");
    clr_job *job = worker->job;
    /* A variant counts once, however often trouble has it built. */
    pool->totals.builds += !job->build_ns && !job->needs_binary && !job->is_remeasurement;
    job->build_ns = clr_message_duration(message->head, "build_ns");
    pool->totals.build_ns += job->build_ns;
    return CLREC_OK;
}

static const struct {
    const char *type;
    clrec_status (*handle)(clr_pool *, clr_pool_worker *, const clr_message *, clrec_error *);
} EVENTS[] = {
    {"result", on_result}, {"done", on_done},   {"built", on_built}, {"opened", on_opened},
    {"filled", on_filled}, {"fatal", on_fatal}, {"died", on_died},   {"tested", on_tested},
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
