#include "tuner/worker/self_test.h"

#include "probe/device/self_test.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/driver/driver_folders.h"

#include <stdlib.h>
#include <unistd.h>

static const int64_t MIN_TIMEOUT_NS = 30 * CLR_NS_PER_S;

char *clr_uncached_options(const char *options)
{
    return clr_must(clr_format("%s -DCLR_BUILD_%llx", options, (unsigned long long)clr_wall_ns()));
}

/*
 * The advice goes with the phase, so that it is also there if the driver kills the worker. True if
 * the driver's folders are in trouble.
 */
static bool begin(clr_worker *worker)
{
    clr_text advice = {0};
    bool in_trouble = clr_driver_folders_diagnose(&advice);
    int64_t limit_ns = worker->timeout_ns > MIN_TIMEOUT_NS ? worker->timeout_ns : MIN_TIMEOUT_NS;
    clr_worker_send(worker,
                    json_pack("{sssssIso}", "type", "phase", "phase", CLR_PHASE_SELF_TEST,
                              "limit_ns", (json_int_t)limit_ns, "advice",
                              clr_json_text(clr_text_string(&advice))),
                    NULL, 0);
    clr_text_free(&advice);
    return in_trouble;
}

static _Noreturn void fail(clr_worker *worker, const clrec_error *error)
{
    clr_text advice = {0};
    clr_driver_folders_diagnose(&advice);
    json_t *head = json_pack("{ssssso}", "type", "fatal", "phase", CLR_PHASE_SELF_TEST, "advice",
                             clr_json_text(clr_text_string(&advice)));
    clr_text_free(&advice);
    clr_worker_send(worker, clr_message_put_error(head, error), NULL, 0);
    _exit(1);
}

void clr_worker_test_compiler(clr_worker *worker)
{
    const clr_device_context *device_context = &worker->device_context;
    /* A full cache can still serve what it already has. */
    char *options = begin(worker) ? clr_uncached_options("") : NULL;
    if (worker->self_test)
        clReleaseKernel(worker->self_test);
    clrec_error error;
    clrec_status status = clr_self_test_build(device_context->context, device_context->device,
                                              options ? options : "", &worker->self_test, &error);
    free(options);
    if (status != CLREC_OK)
        fail(worker, &error);
}

/* On a CPU the lock would pause all other workers, and nothing here is timed. */
static void take_device(clr_worker *worker)
{
    if (!worker->device_context.is_cpu)
        clr_worker_lock(worker);
}

void clr_worker_test_device(clr_worker *worker)
{
    const clr_device_context *device_context = &worker->device_context;
    if (!worker->self_test)
        clr_worker_test_compiler(worker);
    take_device(worker);
    begin(worker);
    clrec_error error;
    if (clr_self_test_run(device_context->context, device_context->queue, worker->self_test,
                          &error) != CLREC_OK)
        fail(worker, &error);
    clr_worker_unlock(worker);
}

void clr_worker_test_buffers(clr_worker *worker, clr_test_buffers *buffers)
{
    take_device(worker);
    begin(worker);
    clrec_error error;
    clr_check_result ignored;
    clr_text why = {0};
    bool works = clr_test_buffers_reset(buffers, &error) == CLREC_OK &&
                 clr_test_buffers_check(buffers, &ignored, &why, NULL, &error) == CLREC_OK;
    clr_text_free(&why);
    if (!works) {
        clr_error_prefix(&error, "the driver cannot even write and read the buffers");
        fail(worker, &error);
    }
    clr_worker_unlock(worker);
}
