#include "tuner/worker/worker.h"

#include "probe/matrix/proof.h"
#include "probe/probe.h"
#include "records/device/matrix.h"
#include "support/base/alloc.h"
#include "tuner/worker/audit.h"
#include "tuner/worker/case.h"
#include "tuner/worker/compile.h"
#include "tuner/worker/interleaved_timing.h"
#include "tuner/worker/output_sample.h"
#include "tuner/worker/self_test.h"
#include "tuner/worker/simulate.h"
#include "tuner/worker/sweep.h"
#include "tuner/worker/trials.h"

#include <string.h>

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
    worker->target = (clr_compile_target){worker->device_context.context, device.id,
                                          clr_target_of_device(device.id, &identity)};
    worker->device_context.local_mem_bytes = clr_target_local_limit_bytes(
        &worker->target.architecture, worker->device_context.local_mem_bytes);
    clr_compiler_prepare(clr_json_string(head, "prepare_compiler", ""), &worker->target);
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

static void serve_prove(clr_worker *worker, const clr_message *message)
{
    const clr_device_context *on = &worker->device_context;
    clrec_error error;
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    clr_worker_lock(worker);
    clrec_status status = clr_matrix_prove(on->context, on->device, on->queue,
                                           json_object_get(message->head, "matrix"), &error);
    clr_worker_unlock(worker);
    answer(worker, json_pack("{ss}", "type", "done"), status, &error);
}

static void serve_self_test(clr_worker *worker, const clr_message *message)
{
    clr_worker_test_compiler(worker);
    clr_worker_test_device(worker);
    clr_case *test_case = clr_case_find(worker, message->head);
    if (test_case && !test_case->has_no_data)
        clr_worker_test_buffers(worker, clr_case_buffers(worker, test_case));
    clr_worker_send(worker, json_pack("{ss}", "type", "tested"), NULL, 0);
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
    {"compile", clr_serve_compile},
    {"prove", serve_prove},
    {"kernel_names", clr_serve_kernel_names},
    {"sweep", clr_serve_sweep},
    {"upload", clr_serve_upload},
    {"forget", clr_serve_forget},
    {"audit", clr_serve_audit},
    {"simulate", clr_serve_simulate},
    {"sample", clr_serve_sample},
    {"self_test", serve_self_test},
};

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
            worker.second_try = clr_json_flag(message.head, "second_try");
            REQUESTS[i].serve(&worker, &message);
            clr_worker_phase(&worker, CLR_PHASE_IDLE, 0);
        }
        json_decref(message.head);
    }
    /* The process ends here. Releasing the driver's objects would only give it a chance to hang. */
}
