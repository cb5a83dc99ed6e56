/* Which job goes to which worker. */
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/pool/state.h"

/* A program that some worker keeps is tried there, so that it is not built again. */
static void find_holder(const clr_pool *pool, clr_job *job)
{
    const clr_digest *ids[] = {&job->program, &job->code};
    for (size_t i = 0; i < CLR_COUNT(ids) && !job->for_finals_worker; i++)
        if (ids[i]->hex[0] && !clr_worker_by_number(pool, job->worker))
            job->worker = (uint32_t)clr_map_get(&pool->holders, clr_digest_prefix(ids[i]));
    const clr_pool_worker *holder = clr_worker_by_number(pool, job->worker);
    if (holder && holder->is_finals_worker != job->for_finals_worker)
        job->worker = 0;
}

void clr_pool_submit(clr_pool *pool, clr_job *job)
{
    job->results = clr_alloc(clr_job_item_count(job), sizeof *job->results);
    find_holder(pool, job);
    clr_job **end = &pool->queue;
    while (*end)
        end = &(*end)->next;
    *end = job;
    job->next = NULL;
    pool->open_jobs++;
    pool->open_first_jobs += job->goes_first;
}

size_t clr_pool_open_jobs(const clr_pool *pool)
{
    return pool->open_jobs;
}

static void assign(clr_pool_worker *worker, clr_job *job)
{
    if (worker->job != job)
        worker->job_began_ns = clr_now_ns();
    worker->job = job;
    worker->first_item = job->result_count;
    job->worker = worker->number;
}

/* A second try builds from source if it may, since a stored binary could be what is wrong. */
static bool gets_payload(const clr_pool_worker *worker, const clr_job *job)
{
    bool has_choice = clr_job_item_count(job) && !clr_json_flag(job->request, "binary_only");
    return clr_digest_equal(&job->payload_driver, &worker->device->identity.driver_key) &&
           !(job->is_second_try && has_choice);
}

/* A stored binary serves only its own variant, because a worker never sends one back. */
static void note_holder(clr_pool *pool, const clr_pool_worker *worker, const clr_job *job)
{
    clr_must(clr_map_put(&pool->holders, clr_digest_prefix(&job->program), worker->number));
    if (job->code.hex[0] && !job->payload.size)
        clr_must(clr_map_put(&pool->holders, clr_digest_prefix(&job->code), worker->number));
}

void clr_queue_send(clr_pool *pool, clr_pool_worker *worker, clr_job *job)
{
    json_t *head = clr_must(json_copy(job->request));
    json_t *items = clr_must(json_array());
    for (size_t i = job->needs_binary ? 0 : job->result_count; i < clr_job_item_count(job); i++) {
        clr_cases_send(pool, worker, clr_job_item_case(job, i));
        json_array_append(items, json_array_get(json_object_get(job->request, "items"), i));
    }
    json_object_set_new(head, "items", items);
    job->is_second_try = job->worker_failures > 0;
    if (job->is_second_try)
        json_object_set_new(head, "second_try", json_true());
    if (job->needs_binary)
        json_object_set_new(head, "untimed", json_true());
    if (job->code.hex[0])
        json_object_set_new(head, "code", json_string(job->code.hex));
    if (clr_json_flag(head, "keep") && !worker->is_finals_worker)
        note_holder(pool, worker, job);
    clr_worker_post(pool, worker, head, gets_payload(worker, job) ? &job->payload : NULL);
    assign(worker, job);
}

static void send_self_test(clr_pool *pool, clr_pool_worker *worker, clr_job *job)
{
    json_t *head = clr_must(json_pack("{ss}", "type", "self_test"));
    if (job->result_count < clr_job_item_count(job)) {
        int case_id = clr_job_item_case(job, job->result_count);
        clr_cases_send(pool, worker, case_id);
        json_object_set_new(head, "case", json_integer(case_id));
    }
    clr_worker_post(pool, worker, head, NULL);
    worker->in_self_test = true;
    job->is_second_try = false;
    assign(worker, job);
}

static bool is_free(const clr_pool_worker *worker)
{
    return worker->ready && !worker->job;
}

static bool suits(const clr_pool_worker *worker, const clr_job *job)
{
    return worker->is_finals_worker == job->for_finals_worker &&
           (!job->needs_driver ||
            clr_digest_equal(&job->payload_driver, &worker->device->identity.driver_key));
}

static clr_pool_worker *worker_for(clr_pool *pool, clr_job *job)
{
    if (pool->open_first_jobs && !job->goes_first && !job->for_finals_worker)
        return NULL;
    find_holder(pool, job);
    /* The first to get a case fills it in, and any other would have to build that program again. */
    for (const clr_job *earlier = pool->queue; earlier != job; earlier = earlier->next)
        if (clr_cases_left_to(pool, job, earlier))
            return NULL;
    clr_pool_worker *holder = clr_worker_by_number(pool, job->worker);
    if (holder && suits(holder, job))
        return is_free(holder) ? holder : NULL;
    /* After a worker failure, use a fresh worker: then no earlier variant can be the cause. */
    clr_pool_worker *found = NULL;
    for (size_t i = 0;
         i < pool->worker_count && !(found && !(job->worker_failures && found->has_run_variant));
         i++)
        if (is_free(&pool->workers[i]) && suits(&pool->workers[i], job))
            found = &pool->workers[i];
    if (found && job->worker_failures && found->has_run_variant) {
        bool fresh_on_its_way = false;
        for (size_t i = 1; i < pool->worker_count; i++)
            fresh_on_its_way |= pool->workers[i].number && !pool->workers[i].ready;
        if (!fresh_on_its_way)
            clr_workers_stop_one(pool, found);
        return NULL;
    }
    return found;
}

/*
 * Removes and returns a queued job that needs no worker, because it has all its results or its case
 * has failed. NULL if there is none.
 */
static clr_job *take_finished(clr_pool *pool)
{
    for (clr_job **link = &pool->queue; *link; link = &(*link)->next) {
        clr_job *job = *link;
        const clrec_error *failure = clr_cases_failure(pool, job);
        if (failure)
            job->failure = *failure;
        if (failure || (clr_job_has_all_results(job) && !job->needs_binary)) {
            *link = job->next;
            return job;
        }
    }
    return NULL;
}

void clr_queue_dispatch(clr_pool *pool)
{
    for (clr_job *job; (job = take_finished(pool));)
        clr_queue_finish(pool, job);
    for (clr_job **link = &pool->queue; *link;) {
        clr_job *job = *link;
        clr_pool_worker *worker = worker_for(pool, job);
        if (!worker) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        if (job->worker_failures || worker->needs_self_test)
            send_self_test(pool, worker, job);
        else
            clr_queue_send(pool, worker, job);
    }
}

void clr_pool_cancel(clr_pool *pool, bool everything)
{
    for (size_t i = everything ? 0 : 1; i < pool->worker_count; i++) {
        clr_pool_worker *worker = &pool->workers[i];
        const clr_job *job = worker->job;
        bool has_results = job && job->result_count == clr_job_item_count(job);
        if (job ? everything || !has_results : i && !worker->ready)
            clr_queue_return(pool, clr_workers_stop_one(pool, worker));
    }
    clr_job *jobs = pool->queue;
    pool->queue = NULL;
    for (clr_job *job; (job = jobs);) {
        jobs = job->next;
        if (job->for_finals_worker && !everything) {
            clr_queue_return(pool, job);
            continue;
        }
        job->cancelled = true;
        clr_queue_finish(pool, job);
    }
}
