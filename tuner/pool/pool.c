#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/pool/state.h"

#include <stdlib.h>

enum { START_POLL_MS = 5 };

static clrec_status add_hosts(clr_pool *pool, clrec_error *error)
{
    const json_t *vias = json_object_get(pool->options, "via");
    size_t count = vias ? json_array_size(vias) : 1;
    pool->hosts = clr_alloc(count, sizeof *pool->hosts);
    for (size_t i = 0; i < count; i++) {
        pool->host_count++;
        CLR_TRY(clr_link_init(
            &pool->hosts[i].link, json_string_value(json_array_get(vias, i)),
            clr_json_string(pool->options, "worker-path", NULL),
            clr_json_number(pool->options, "link-timeout", CLR_DEFAULT_LINK_TIMEOUT_S), error));
    }
    return CLREC_OK;
}

static clrec_status add_device(clr_pool *pool, size_t host, size_t place, clrec_error *error)
{
    clr_pool_device device = {.host = host,
                              .place = place,
                              .hw = json_array_get(pool->hosts[host].devices, place),
                              .model = pool->model_count};
    if (clr_identity_from_json(json_object_get(device.hw, "identity"), &device.identity, NULL) !=
        CLREC_OK)
        return clr_fail(error, CLREC_FAILED,
                        "%s: the driver does not say what device %lld is; see 'clprobe --dump'",
                        clr_link_name(&pool->hosts[host].link),
                        (long long)clr_json_int(device.hw, "index", 0));
    for (size_t i = 0; i < pool->device_count; i++)
        if (clr_digest_equal(&pool->devices[i].identity.model_key, &device.identity.model_key))
            device.model = pool->devices[i].model;
    pool->model_count += device.model == pool->model_count;
    pool->devices = clr_grow(pool->devices, pool->device_count, sizeof device);
    pool->devices[pool->device_count++] = device;
    return CLREC_OK;
}

static clrec_status connect_hosts(clr_pool *pool, clrec_error *error)
{
    CLR_TRY(add_hosts(pool, error));
    CLR_TRY(clr_hosts_poll(pool, 0, error));
    for (size_t host = 0; host < pool->host_count; host++) {
        while (!pool->hosts[host].devices)
            CLR_TRY(clr_hosts_poll(pool, 200, error));
        for (size_t i = 0; i < json_array_size(pool->hosts[host].devices); i++)
            CLR_TRY(add_device(pool, host, i, error));
    }
    return CLREC_OK;
}

clrec_status clr_pool_open(const json_t *options, clr_pool_warn warn, void *warn_context,
                           clr_pool **pool, clrec_error *error)
{
    clr_pool *self = clr_alloc(1, sizeof *self);
    self->options = options;
    self->warn = warn;
    self->warn_context = warn_context;
    clrec_status status = connect_hosts(self, error);
    if (status != CLREC_OK) {
        clr_pool_close(self);
        return status;
    }
    clr_pool_choose_model(self, 0);
    *pool = self;
    return CLREC_OK;
}

static void stop_all(clr_pool *pool)
{
    clr_pool_cancel(pool, true);
    clr_workers_clear(pool);
    clr_cases_clear(pool);
    clr_map_clear(&pool->holders);
    pool->totals = (clr_pool_totals){0};
}

void clr_pool_close(clr_pool *pool)
{
    if (!pool)
        return;
    stop_all(pool);
    /* All are told before any is waited for. */
    for (size_t i = 0; i < pool->host_count; i++)
        clr_channel_close(&pool->hosts[i].link.channel);
    for (size_t i = 0; i < pool->host_count; i++) {
        clr_link_destroy(&pool->hosts[i].link);
        json_decref(pool->hosts[i].devices);
    }
    json_decref(pool->matrix_proofs);
    free(pool->hosts);
    free(pool->devices);
    free(pool);
}

size_t clr_pool_model_count(const clr_pool *pool)
{
    return pool->model_count;
}

void clr_pool_choose_model(clr_pool *pool, size_t model)
{
    stop_all(pool);
    pool->model = model;
    pool->workers = clr_alloc(CLR_MAX_WORKERS, sizeof *pool->workers);
    pool->worker_count = 1;
    pool->workers[0].is_finals_worker = true;
    for (size_t i = pool->device_count; i--;)
        if (pool->devices[i].model == model)
            pool->workers[0].device = &pool->devices[i];
}

void clr_pool_begin_tuning(clr_pool *pool, size_t model)
{
    if (model != pool->model)
        clr_pool_choose_model(pool, model);
    clr_workers_stop_one(pool, &pool->workers[0]);
    pool->workers[0].wanted = false;
    pool->workers[0].rescues = 0;
    pool->totals = (clr_pool_totals){0};
    for (size_t i = 0; i < pool->worker_count; i++) {
        pool->workers[i].worker_failures = 0;
        if (pool->workers[i].ready)
            pool->totals.first_ready_ns = clr_now_ns();
    }
}

const json_t *clr_pool_hw(const clr_pool *pool)
{
    return pool->workers[0].device->hw;
}

const clr_identity *clr_pool_identity(const clr_pool *pool)
{
    return &pool->workers[0].device->identity;
}

size_t clr_pool_device_count(const clr_pool *pool)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->device_count; i++)
        count += pool->devices[i].model == pool->model;
    return count;
}

bool clr_pool_has_driver(const clr_pool *pool, const clr_digest *driver_key)
{
    for (size_t i = 0; i < pool->device_count; i++)
        if (pool->devices[i].model == pool->model &&
            clr_digest_equal(&pool->devices[i].identity.driver_key, driver_key))
            return true;
    return false;
}

bool clr_pool_has_one_driver(const clr_pool *pool)
{
    for (size_t i = 0; i < pool->device_count; i++)
        if (pool->devices[i].model == pool->model &&
            !clr_digest_equal(&pool->devices[i].identity.driver_key,
                              &clr_pool_identity(pool)->driver_key))
            return false;
    return true;
}

const clr_pool_totals *clr_pool_totals_of(const clr_pool *pool)
{
    return &pool->totals;
}

clrec_status clr_pool_step(clr_pool *pool, int limit_ms, clrec_error *error)
{
    if (clr_workers_start(pool, clr_now_ns()) && limit_ms > START_POLL_MS)
        limit_ms = START_POLL_MS;
    for (const clr_job *job = pool->queue; job; job = job->next)
        if (!clr_workers_remain(pool, job->for_finals_worker))
            return clr_fail(error, CLREC_FAILED, "no worker is left: %s",
                            pool->last_worker_failure.message);
    size_t open_jobs = pool->open_jobs;
    clr_queue_dispatch(pool);
    return clr_hosts_poll(pool, pool->open_jobs < open_jobs ? 0 : limit_ms, error);
}

clrec_status clr_pool_run(clr_pool *pool, clr_job *job, clrec_error *error)
{
    clr_pool_submit(pool, job);
    while (!job->done) {
        clrec_status status = clr_pool_step(pool, 200, error);
        if (status != CLREC_OK) {
            clr_pool_cancel(pool, true);
            return status;
        }
    }
    return CLREC_OK;
}
