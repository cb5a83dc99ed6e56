/* The links: opening them, probing through them, and opening them again when they are lost. */
#include "probe/remote.h"
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/pool/state.h"

#include <stdlib.h>
#include <string.h>

enum { MIN_LOSSES = 3, MAX_CORES = 1 << 16, MAX_DEVICES = 1024 };

static json_t *probe_request(const json_t *options)
{
    static const char *const overrides[] = {"warp-size", "local-mem-bytes", "max-work-group-size"};
    json_t *request = clr_must(
        json_pack("{so}", "devices", clr_json_text(clr_json_string(options, "device", NULL))));
    for (size_t i = 0; i < CLR_COUNT(overrides); i++)
        if (json_object_get(options, overrides[i]))
            json_object_set(request, overrides[i], json_object_get(options, overrides[i]));
    return request;
}

static clrec_status greet(const clr_pool *pool, clr_pool_host *host, const json_t *hello,
                          clrec_error *error)
{
    host->cores = clr_json_int(hello, "cores", 1);
    host->memory_bytes = clr_json_int(hello, "memory_bytes", 0);
    if (host->cores < 1 || host->cores > MAX_CORES || host->memory_bytes < 0)
        return clr_fail(error, CLREC_DAMAGED, "%s: the worker's cores or memory make no sense",
                        clr_link_name(&host->link));
    host->state = host->devices ? CLR_HOST_UP : CLR_HOST_PROBING;
    if (host->devices)
        return CLREC_OK;
    json_t *request = probe_request(pool->options);
    clr_remote_probe_post(&host->link, request);
    json_decref(request);
    return CLREC_OK;
}

static clrec_status take_probe(clr_pool_host *host, const clr_message *message, clrec_error *error)
{
    json_t *reply = NULL;
    CLR_TRY(clr_remote_probe_take(&host->link, message, &reply, error));
    if (!reply)
        return CLREC_OK;
    json_t *devices = json_object_get(reply, "result");
    size_t count = json_array_size(devices);
    if (count && count <= MAX_DEVICES) {
        host->devices = json_incref(devices);
        host->state = CLR_HOST_UP;
    }
    json_decref(reply);
    return host->devices
               ? CLREC_OK
               : clr_fail(error, CLREC_DAMAGED, "%s: the worker's list of devices makes no sense",
                          clr_link_name(&host->link));
}

static clrec_status take_messages(clr_pool *pool, size_t index, clrec_error *error)
{
    clr_pool_host *host = &pool->hosts[index];
    for (;;) {
        clr_message message;
        CLR_TRY(clr_link_next(&host->link, &message, error));
        if (!message.head)
            return CLREC_OK;
        clrec_status status = CLREC_OK;
        if (host->state == CLR_HOST_CONNECTING && clr_message_is(&message, "hello"))
            status = greet(pool, host, message.head, error);
        else if (host->state == CLR_HOST_PROBING)
            status = take_probe(host, &message, error);
        else if ((status = clr_events_handle(pool, index, &message, error)) != CLREC_OK)
            clr_error_prefix(error, "%s", clr_link_name(&host->link));
        json_decref(message.head);
        CLR_TRY(status);
    }
}

/*
 * A cable can be plugged in again, so a lost link is retried until --link-timeout has passed.
 */
static void plan_retry(clr_pool_host *host)
{
    int64_t now_ns = clr_now_ns();
    if (!host->losses)
        host->first_loss_ns = now_ns;
    host->retry_ns = now_ns + (CLR_NS_PER_S / 4 << (host->losses < 4 ? host->losses : 4));
    bool may_return = host->link.via && now_ns - host->first_loss_ns < host->link.timeout_ns;
    host->state = ++host->losses < MIN_LOSSES || may_return ? CLR_HOST_CLOSED : CLR_HOST_GONE;
}

/* A mere contender's binary is not fetched again: the finals build those that they need. */
static void note_lost_binary(clr_job *job)
{
    if (!job || !clr_job_has_all_results(job) ||
        strcmp(clr_json_string(job->request, "binary", ""), "always") != 0)
        return;
    job->needs_binary = true;
    for (size_t i = 0; i < job->result_count; i++)
        job->needs_binary &= !job->results[i].in_build;
}

/* Requeues the lost host's jobs. They are not recorded as failures. */
static void lose(clr_pool *pool, size_t index, const clrec_error *cause)
{
    clr_pool_host *host = &pool->hosts[index];
    plan_retry(host);
    pool->last_worker_failure = *cause;
    char *warning =
        clr_must(clr_format("%s; %s", cause->message,
                            host->state == CLR_HOST_GONE ? "giving it up" : "connecting again"));
    pool->warn(pool->warn_context, warning);
    free(warning);
    for (size_t i = 0; i < pool->worker_count; i++)
        if (pool->workers[i].device->host == index)
            note_lost_binary(pool->workers[i].job);
    for (size_t i = 0; i < pool->worker_count; i++)
        if (pool->workers[i].device->host == index)
            clr_queue_return(pool, clr_workers_stop_one(pool, &pool->workers[i]));
    for (size_t i = 0; i < pool->case_count; i++)
        pool->cases[i].fillers[index] = 0;
    clr_link_abort(&host->link);
}

static clrec_status serve(clr_pool *pool, size_t index, const struct pollfd *fds,
                          clrec_error *error)
{
    clr_pool_host *host = &pool->hosts[index];
    if (host->state == CLR_HOST_CLOSED && clr_now_ns() >= host->retry_ns) {
        host->state = CLR_HOST_CONNECTING;
        return clr_link_open(&host->link, error);
    }
    if (host->state == CLR_HOST_CLOSED || host->state == CLR_HOST_GONE)
        return CLREC_OK;
    clr_link_transfer(&host->link, fds);
    return take_messages(pool, index, error);
}

clrec_status clr_hosts_poll(clr_pool *pool, int limit_ms, clrec_error *error)
{
    struct pollfd *fds = clr_alloc(pool->host_count * CLR_LINK_FDS, sizeof *fds);
    for (size_t i = 0; i < pool->host_count; i++)
        clr_link_watch(&pool->hosts[i].link, &fds[i * CLR_LINK_FDS]);
    poll(fds, pool->host_count * CLR_LINK_FDS, limit_ms);
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < pool->host_count && status == CLREC_OK; i++) {
        status = serve(pool, i, &fds[i * CLR_LINK_FDS], error);
        /* A link that never worked is reported at once: it is probably mistyped. */
        if (status != CLREC_OK && json_array_size(pool->hosts[i].devices)) {
            lose(pool, i, error);
            status = CLREC_OK;
        }
    }
    free(fds);
    return status;
}
