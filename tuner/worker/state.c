#include "tuner/worker/state.h"

#include "records/base/clock.h"

#include <unistd.h>

static const int64_t CLOCKS_FALL_NS = 200 * CLR_NS_PER_MS;
static const int64_t MIN_SETUP_TIMEOUT_NS = 120 * CLR_NS_PER_S;

void clr_worker_send(clr_worker *worker, json_t *head, const void *payload, size_t payload_size)
{
    clr_channel_post(&worker->host, 0, head, payload, payload_size);
    if (!clr_channel_flush(&worker->host))
        _exit(1);
}

void clr_worker_phase(clr_worker *worker, const char *phase, int64_t limit_ns)
{
    clr_worker_send(worker,
                    json_pack("{sssssIsIsb}", "type", "phase", "phase", phase, "item",
                              (json_int_t)worker->item, "limit_ns", (json_int_t)limit_ns, "racing",
                              limit_ns && limit_ns < worker->timeout_ns),
                    NULL, 0);
}

int64_t clr_worker_setup_timeout_ns(const clr_worker *worker)
{
    return worker->timeout_ns > MIN_SETUP_TIMEOUT_NS ? worker->timeout_ns : MIN_SETUP_TIMEOUT_NS;
}

bool clr_worker_lock(clr_worker *worker)
{
    int64_t asked_ns = clr_now_ns();
    int64_t idle_ns = 0;
    clr_worker_send(worker, json_pack("{ss}", "type", "lock"), NULL, 0);
    if (read(worker->grants, &idle_ns, sizeof idle_ns) != sizeof idle_ns)
        _exit(1);
    worker->locked_ns = clr_now_ns();
    worker->wait_ns += worker->locked_ns - asked_ns;
    return idle_ns > CLOCKS_FALL_NS;
}

void clr_worker_unlock(clr_worker *worker)
{
    if (!worker->locked_ns)
        return;
    clr_worker_send(worker, json_pack("{ss}", "type", "unlock"), NULL, 0);
    worker->device_ns += clr_now_ns() - worker->locked_ns;
    worker->locked_ns = 0;
}

void clr_worker_give_up(clr_worker *worker, const clrec_error *error)
{
    clr_worker_send(worker, clr_message_put_error(json_pack("{ss}", "type", "fatal"), error), NULL,
                    0);
    _exit(1);
}
