#include "tuner/pool/state.h"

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
    job->done = true;
    if (job->on_done)
        job->on_done(job);
}
