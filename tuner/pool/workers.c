/* How many workers there are, and starting and stopping them. */
#include "records/base/clock.h"
#include "tuner/pool/state.h"
#include "tuner/worker/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Estimates of the memory that a compiling process takes, and a context on a discrete card. */
static const double PROCESS_BYTES = 400e6, CONTEXT_BYTES = 500e6;
static const double USABLE_SHARE = 0.8;
enum { MAX_WORKER_FAILURES = 3 };
/*
 * A GPU's driver may open contexts under one lock, which it shares out evenly. On an H100, 16
 * workers that start together are all ready after 3.6 s. This far apart, the first is ready after
 * 1 s and the last no later. The gaps end when a host's first worker is ready, so a driver that
 * opens quickly loses next to nothing.
 */
static const int64_t START_GAP_NS = 80 * CLR_NS_PER_MS;

bool clr_hw_is_cpu(const json_t *hw)
{
    return strcmp(clr_json_string(json_object_get(hw, "device"), "type", ""), "cpu") == 0;
}

bool clr_hw_is_nvidia(const json_t *hw)
{
    return strcmp(clr_json_string(hw, "vendor_family", ""), "nvidia") == 0;
}

static size_t device_capacity(const clr_pool *pool, const clr_pool_device *device,
                              const clr_footprint *footprint)
{
    const clr_pool_host *host = &pool->hosts[device->host];
    double sharers = 0;
    for (size_t i = 0; i < pool->device_count; i++)
        sharers += pool->devices[i].host == device->host && pool->devices[i].model == pool->model;
    double count = (double)clr_json_int(pool->options, "jobs", host->cores) / sharers;
    if (!json_object_get(pool->options, "jobs")) {
        bool unified =
            clr_hw_is_cpu(device->hw) || clr_json_flag(device->hw, "host_unified_memory");
        double held = (double)(footprint->buffer_bytes +
                               (clr_hw_is_cpu(device->hw) ? 0 : footprint->data_bytes));
        double host_room =
            USABLE_SHARE * (double)host->memory_bytes - (double)footprint->data_bytes;
        double device_room = USABLE_SHARE * clr_json_number(device->hw, "global_mem_bytes", 0);
        /* One fewer than fit, to leave room for the finals worker. */
        double by_host = host_room / sharers / (PROCESS_BYTES + (unified ? held : 0)) - 1;
        double by_device = device_room / (CONTEXT_BYTES + held) - 1;
        if (host->memory_bytes > 0 && by_host < count)
            count = by_host;
        if (!unified && device_room > 0 && by_device < count)
            count = by_device;
    }
    return count < 1 ? 1 : count > CLR_MAX_WORKERS ? CLR_MAX_WORKERS : (size_t)count;
}

size_t clr_pool_capacity(const clr_pool *pool, const clr_footprint *footprint)
{
    size_t total = 0;
    for (size_t i = 0; i < pool->device_count; i++)
        if (pool->devices[i].model == pool->model)
            total += device_capacity(pool, &pool->devices[i], footprint);
    return total;
}

/* Gives the place to a worker on this device. One that is there already keeps running. */
static void plan_place(clr_pool *pool, size_t place, const clr_pool_device *device)
{
    clr_pool_worker *worker = &pool->workers[place];
    if (place < pool->worker_count && worker->device == device)
        return;
    if (place < pool->worker_count)
        clr_queue_return(pool, clr_workers_stop_one(pool, worker));
    *worker = (clr_pool_worker){.device = device};
}

void clr_pool_plan_workers(clr_pool *pool, const clr_footprint *footprint, size_t limit)
{
    size_t capacity = clr_pool_capacity(pool, footprint);
    limit = limit > clr_pool_worker_count(pool) ? limit : clr_pool_worker_count(pool);
    limit = limit < capacity ? limit : capacity;
    limit = limit < CLR_MAX_WORKERS - 1 ? limit : CLR_MAX_WORKERS - 1;
    /* One for each device in turn, so that a small search still uses them all. */
    size_t place = 1;
    for (size_t round = 0; place <= limit; round++) {
        for (size_t i = 0; i < pool->device_count && place <= limit; i++) {
            const clr_pool_device *device = &pool->devices[i];
            if (device->model == pool->model && round < device_capacity(pool, device, footprint))
                plan_place(pool, place++, device);
        }
    }
    for (size_t i = place; i < pool->worker_count; i++)
        clr_queue_return(pool, clr_workers_stop_one(pool, &pool->workers[i]));
    pool->worker_count = place;
}

size_t clr_pool_worker_count(const clr_pool *pool)
{
    return pool->worker_count - 1;
}

void clr_pool_start_finals_worker(clr_pool *pool)
{
    pool->workers[0].wanted = true;
}

static bool has_ready_worker(const clr_pool *pool, size_t host)
{
    for (size_t i = 0; i < pool->worker_count; i++)
        if (pool->workers[i].ready && pool->workers[i].device->host == host)
            return true;
    return false;
}

static void start(clr_pool *pool, clr_pool_worker *worker, int64_t now_ns)
{
    const clr_pool_device *device = worker->device;
    if (!clr_hw_is_cpu(device->hw) && !has_ready_worker(pool, device->host))
        pool->hosts[device->host].next_start_ns = now_ns + START_GAP_NS;
    pool->serial = pool->serial % (UINT32_MAX / CLR_MAX_WORKERS - 1) + 1;
    worker->number = pool->serial << CLR_WORKER_INDEX_BITS | (uint32_t)(worker - pool->workers);
    /* A machine's CPU devices share its cores, and so one lock. */
    clr_worker_post(pool, worker,
                    json_pack("{sssisb}", "type", "start", "lock",
                              clr_hw_is_cpu(device->hw) ? 0 : 1 + (int)device->place, "exclusive",
                              clr_hw_is_cpu(device->hw)),
                    NULL);
    char index[24];
    snprintf(index, sizeof index, "%lld", (long long)clr_json_int(device->hw, "index", 0));
    clr_worker_post(
        pool, worker,
        json_pack("{sssssssssIsssbss*}", "type", "open", "device", index, "model",
                  device->identity.model_key.hex, "driver", device->identity.driver_key.hex,
                  "timeout_ns", (json_int_t)clr_pool_timeout_ns(pool), "check",
                  clr_json_string(pool->options, "check", "auto"), "cold_cache",
                  clr_json_flag(pool->options, "cold-cache"), "prepare_compiler",
                  worker->is_finals_worker && clr_hw_is_nvidia(device->hw) ? CLR_PTX_ASSEMBLER
                                                                           : NULL),
        NULL);
}

static bool is_lost(const clr_pool *pool, const clr_pool_worker *worker)
{
    return worker->worker_failures >= MAX_WORKER_FAILURES ||
           pool->hosts[worker->device->host].state == CLR_HOST_GONE;
}

/*
 * Moves the finals worker off a lost link. It takes a device with another driver, and so other
 * binaries, only once its own host is gone for good.
 */
static void move_finals_worker(clr_pool *pool)
{
    clr_pool_worker *finals_worker = &pool->workers[0];
    const clr_pool_device *own = finals_worker->device;
    clr_host_state own_state = pool->hosts[own->host].state;
    for (size_t i = 0; i < pool->device_count && own_state != CLR_HOST_UP; i++) {
        const clr_pool_device *other = &pool->devices[i];
        clr_host_state state = pool->hosts[other->host].state;
        if (other->model != pool->model || state == CLR_HOST_GONE)
            continue;
        bool same_driver = clr_digest_equal(&other->identity.driver_key, &own->identity.driver_key);
        bool ideal = same_driver && state == CLR_HOST_UP;
        if (ideal || own_state == CLR_HOST_GONE)
            finals_worker->device = other;
        if (ideal)
            return;
    }
}

/* Moves the finals worker off a failing device, to one where a search worker has run a variant. */
static void rescue_finals_worker(clr_pool *pool)
{
    clr_pool_worker *finals_worker = &pool->workers[0];
    for (size_t i = 1; i < pool->worker_count && is_lost(pool, finals_worker); i++) {
        const clr_pool_worker *other = &pool->workers[i];
        if (other->has_run_variant && other->device != finals_worker->device &&
            finals_worker->rescues < pool->device_count &&
            clr_digest_equal(&other->device->identity.driver_key,
                             &finals_worker->device->identity.driver_key)) {
            finals_worker->device = other->device;
            finals_worker->worker_failures = 0;
            finals_worker->rescues++;
        }
    }
}

bool clr_workers_start(clr_pool *pool, int64_t now_ns)
{
    move_finals_worker(pool);
    rescue_finals_worker(pool);
    size_t workers_needed = pool->wants_all_workers ? pool->worker_count : 0;
    for (const clr_job *job = pool->queue; job; job = job->next) {
        pool->workers[0].wanted |= job->for_finals_worker;
        workers_needed += job->for_finals_worker ? 0 : job->needs_driver ? pool->worker_count : 1;
    }
    /* Each job that waits gets one worker started, unless one is free or on its way. */
    for (size_t i = 1; i < pool->worker_count && workers_needed; i++)
        workers_needed -= pool->workers[i].number && !pool->workers[i].job;
    bool any_waits = false;
    /* The finals worker goes last, since it is needed last. */
    for (size_t i = 1; i <= pool->worker_count; i++) {
        clr_pool_worker *worker = &pool->workers[i % pool->worker_count];
        const clr_pool_host *host = &pool->hosts[worker->device->host];
        bool needed = worker->is_finals_worker ? worker->wanted : workers_needed > 0;
        if (!needed || worker->number || is_lost(pool, worker) || host->state != CLR_HOST_UP)
            continue;
        if (now_ns >= host->next_start_ns)
            start(pool, worker, now_ns);
        any_waits |= !worker->number;
        workers_needed -= !worker->is_finals_worker;
    }
    return any_waits;
}

bool clr_workers_remain(const clr_pool *pool, bool finals_worker)
{
    for (size_t i = 0; i < pool->worker_count; i++)
        if (pool->workers[i].is_finals_worker == finals_worker && !is_lost(pool, &pool->workers[i]))
            return true;
    return false;
}

bool clr_pool_wants_jobs(const clr_pool *pool)
{
    size_t free_workers = 0;
    for (size_t i = 1; i < pool->worker_count; i++)
        free_workers += !pool->workers[i].job && !is_lost(pool, &pool->workers[i]);
    size_t waiting = 0;
    size_t movable = 0;
    for (const clr_job *job = pool->queue; job; job = job->next) {
        waiting += !job->for_finals_worker;
        movable += !job->for_finals_worker && !clr_worker_by_number(pool, job->worker);
    }
    return (movable < free_workers || !pool->open_jobs) && waiting < 4 * pool->worker_count;
}

clr_job *clr_workers_stop_one(clr_pool *pool, clr_pool_worker *worker)
{
    clr_job *job = worker->job;
    size_t host = worker->device->host;
    bool abandons_data = false;
    for (clr_pool_case *filling; (filling = clr_cases_filling(pool, worker));) {
        filling->fillers[host] = 0;
        abandons_data = true;
    }
    if (worker->number && pool->hosts[host].state == CLR_HOST_UP)
        clr_worker_post(pool, worker, json_pack("{ss}", "type", "stop"), NULL);
    clr_text_free(&worker->known_cases);
    worker->number = 0;
    worker->job = NULL;
    worker->ready = worker->has_run_variant = worker->in_self_test = false;
    /* The host's other workers may be waiting for that data, so they are restarted too. */
    for (size_t i = 0; abandons_data && i < pool->worker_count; i++)
        if (pool->workers[i].device->host == host && pool->workers[i].known_cases.size)
            clr_queue_return(pool, clr_workers_stop_one(pool, &pool->workers[i]));
    return job;
}

void clr_workers_count_busy_time(clr_pool *pool, const clr_pool_worker *worker)
{
    if (worker->job && !worker->is_finals_worker)
        pool->totals.busy_ns += clr_now_ns() - worker->job_began_ns;
}

clr_job *clr_workers_lose_one(clr_pool *pool, clr_pool_worker *worker)
{
    clr_workers_count_busy_time(pool, worker);
    return clr_workers_stop_one(pool, worker);
}

void clr_workers_clear(clr_pool *pool)
{
    for (size_t i = 0; i < pool->worker_count; i++)
        clr_workers_stop_one(pool, &pool->workers[i]);
    free(pool->workers);
    pool->workers = NULL;
    pool->worker_count = 0;
}
