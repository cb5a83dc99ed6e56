#include "tuner/worker/worker.h"

#include "probe/probe.h"
#include "records/base/clock.h"
#include "tuner/worker/case.h"
#include "tuner/worker/interleaved_timing.h"
#include "tuner/worker/trials.h"

#include <poll.h>
#include <string.h>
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

static void answer(clr_worker *worker, json_t *head, clrec_status status, const clrec_error *error)
{
    clr_worker_send(worker, status == CLREC_OK ? head : clr_message_put_error(head, error), NULL,
                    0);
}

static void serve_probe(clr_worker *worker, const clr_message *message)
{
    clrec_error error;
    json_t *reply = NULL;
    clrec_status status = clr_probe(json_object_get(message->head, "request"), &reply, &error);
    answer(worker, json_pack("{ssso*}", "type", "probed", "reply", reply), status, &error);
}

static clrec_status open_device(clr_worker *worker, const json_t *head, clrec_error *error)
{
    clr_device device;
    clr_identity identity;
    CLR_TRY(clr_device_find(clr_json_string(head, "device", NULL), &device, error));
    CLR_TRY(clr_identity_of(device.id, &identity, error));
    if (strcmp(identity.model_key.hex, clr_json_string(head, "model", "")) != 0 ||
        strcmp(identity.driver_key.hex, clr_json_string(head, "driver", "")) != 0)
        return clr_fail(error, CLREC_FAILED, "device %u is no longer the one that was probed",
                        device.index);
    CLR_TRY(clr_device_context_open(&worker->device_context, &device, error));
    const char *check = clr_json_string(head, "check", "auto");
    worker->device_context.check_place = strcmp(check, "device") == 0 ? CLR_CHECK_ON_DEVICE
                                         : strcmp(check, "host") == 0 ? CLR_CHECK_ON_HOST
                                                                      : CLR_CHECK_AUTO;
    worker->device_context.cold_cache = clr_json_flag(head, "cold_cache");
    worker->compiles_at_launch = strcasestr(identity.platform_version, "pocl") != NULL;
    /* A failure here shows again, and is dealt with, when a cubin is asked for. */
    if (clr_json_flag(head, "assembler") &&
        clr_assembler_open(&worker->assembler, device.id, NULL) != CLREC_OK)
        clr_assembler_close(&worker->assembler);
    return CLREC_OK;
}

static void serve_open(clr_worker *worker, const clr_message *message)
{
    clrec_error error;
    worker->timeout_ns = clr_json_int(message->head, "timeout_ns", 0);
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    if (open_device(worker, message->head, &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
    clr_worker_send(worker, json_pack("{ss}", "type", "opened"), NULL, 0);
}

static void serve_assemble(clr_worker *worker, const clr_message *message)
{
    clrec_error error;
    clr_text cubin = {0};
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    clrec_status status = clr_assemble_ptx(
        &worker->assembler, worker->device_context.device, message->payload, message->payload_size,
        clr_json_string(message->head, "options", ""), &cubin, &error);
    json_t *done = json_pack("{ss}", "type", "done");
    clr_worker_send(worker, status == CLREC_OK ? done : clr_message_put_error(done, &error),
                    cubin.data, status == CLREC_OK ? cubin.size : 0);
    clr_text_free(&cubin);
}

static const struct {
    const char *type;
    void (*serve)(clr_worker *worker, const clr_message *message);
} REQUESTS[] = {
    {"probe", serve_probe},
    {"open", serve_open},
    {"case", clr_serve_case},
    {"trials", clr_serve_trials},
    {"interleave", clr_serve_interleaved_timing},
    {"compile", serve_assemble},
    {"upload", clr_serve_upload},
};

void clr_worker_catch_up(clr_worker *worker)
{
    struct pollfd waiting = {.fd = worker->host.in, .events = POLLIN};
    if (poll(&waiting, 1, 0) > 0 && !clr_channel_read(&worker->host))
        _exit(1);
    clr_message message;
    while (clr_channel_next(&worker->host, &message, NULL) == CLREC_OK && message.head) {
        clr_case_note_best(worker, message.head);
        json_decref(message.head);
    }
}

void clr_worker_serve(int socket, int grants, int shared_file)
{
    clr_worker worker = {
        .host = {.in = socket, .out = socket}, .grants = grants, .shared_file = shared_file};
    clr_message message;
    while (clr_channel_next(&worker.host, &message, NULL) == CLREC_OK) {
        if (!message.head && !clr_channel_read(&worker.host))
            break;
        if (clr_message_is(&message, "best"))
            clr_case_note_best(&worker, message.head);
        for (size_t i = 0; i < CLR_COUNT(REQUESTS); i++) {
            if (!clr_message_is(&message, REQUESTS[i].type))
                continue;
            worker.item = 0;
            REQUESTS[i].serve(&worker, &message);
            clr_worker_phase(&worker, CLR_PHASE_IDLE, 0);
        }
        json_decref(message.head);
    }
    /* The process ends here. Releasing the driver's objects would only give it a chance to hang. */
}
