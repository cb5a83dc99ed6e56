#include "tuner/pool/state.h"

#include "records/base/clock.h"

enum { DEFAULT_TIMEOUT_S = 60 };

int64_t clr_pool_timeout_ns(const clr_pool *pool)
{
    return 1 + (int64_t)(1e9 * clr_json_number(pool->options, "timeout", DEFAULT_TIMEOUT_S) - 0.5);
}

clr_pool_worker *clr_worker_by_number(const clr_pool *pool, uint32_t number)
{
    size_t index = number & (CLR_MAX_WORKERS - 1);
    bool running = number && index < pool->worker_count && pool->workers[index].number == number;
    return running ? &pool->workers[index] : NULL;
}

void clr_worker_post(clr_pool *pool, const clr_pool_worker *worker, json_t *head,
                     const clr_text *payload)
{
    clr_channel_post(&pool->hosts[worker->device->host].link.channel, worker->number, head,
                     payload ? payload->data : NULL, payload ? payload->size : 0);
}

int64_t clr_message_duration(const json_t *head, const char *key)
{
    int64_t value = clr_json_int(head, key, 0);
    return value < 0 || value > 1000000 * CLR_NS_PER_S ? 0 : value;
}

void clr_queue_add_result(clr_job *job, clr_outcome outcome, clr_cause cause, json_t *head,
                          const clr_identity *identity)
{
    size_t item = job->result_count++;
    job->results[item] = (clr_job_result){.outcome = outcome,
                                          .cause = cause,
                                          .in_build = clr_json_flag(head, "in_build"),
                                          .time_ns = clr_message_duration(head, "time_ns"),
                                          .spread_ns = clr_message_duration(head, "spread_ns"),
                                          .launches = clr_message_duration(head, "launches"),
                                          .build_ns = job->build_ns,
                                          .limit_ns = clr_message_duration(head, "limit_ns"),
                                          .message = clr_json_string(head, "message", ""),
                                          .head = json_incref(head),
                                          .identity = identity};
    json_decref(job->held.head);
    job->held = (clr_held_failure){0};
    job->build_ns = 0;
    job->worker_failures = 0;
    job->is_second_try = false;
    if (job->on_result)
        job->on_result(job, item);
}

void clr_queue_return(clr_pool *pool, clr_job *job)
{
    if (!job)
        return;
    job->next = pool->queue;
    pool->queue = job;
}

void clr_queue_finish(clr_pool *pool, clr_job *job)
{
    pool->open_jobs--;
    pool->open_first_jobs -= job->goes_first;
    job->done = true;
    if (job->on_done)
        job->on_done(job);
}
