#include "tuner/worker/simulate.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "support/process/resources.h"
#include "tuner/measure/timer.h"
#include "tuner/worker/case.h"
#include "tuner/worker/trials.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LOG_BYTES = 1 << 16 };

/* Oclgrind prints on stderr, of which the host keeps only the last lines. */
static clrec_status run_logged(clr_test_buffers *buffers, clr_variant *variant, char *log,
                               clrec_error *error)
{
    int file = clr_shared_file();
    int saved = dup(STDERR_FILENO);
    clrec_status status = file >= 0 && saved >= 0 && dup2(file, STDERR_FILENO) >= 0
                              ? clr_run_once(buffers, variant, NULL, error)
                              : clr_fail_errno(error, "cannot keep Oclgrind's messages");
    if (saved >= 0) {
        dup2(saved, STDERR_FILENO);
        close(saved);
    }
    if (file >= 0) {
        ssize_t size = pread(file, log, MAX_LOG_BYTES, 0);
        log[size > 0 ? size : 0] = '\0';
        close(file);
    }
    return status;
}

/*
 * Oclgrind knows only the host's last write to a buffer, and takes a fill for many small writes. It
 * would then call the rest of a temp uninitialised, even what the kernel has written.
 */
static clrec_status write_temps_whole(const clr_test_buffers *buffers, clrec_error *error)
{
    for (size_t i = 0; i < buffers->count; i++) {
        const clr_guarded_memory *memory = &buffers->memories[i];
        const clr_arg *arg = memory->data->arg;
        if (!memory->object || arg->access != CLR_TEMP || arg->kind != CLR_ARG_BUFFER)
            continue;
        unsigned char *poison = clr_alloc(memory->bytes, 1);
        clr_pattern_fill(poison, memory->bytes, CLR_POISON, 0);
        cl_int code = clEnqueueWriteBuffer(buffers->device_context->queue, memory->object, CL_TRUE,
                                           0, memory->bytes, poison, 0, NULL, NULL);
        free(poison);
        if (code != CL_SUCCESS)
            return clr_fail_cl(error, code, "writing '%s'", arg->name);
    }
    return CLREC_OK;
}

static clrec_status simulate(clr_worker *worker, clr_case *test_case, clr_variant *variant,
                             char *log, clrec_error *error)
{
    clr_test_buffers *buffers = clr_case_buffers(worker, test_case);
    CLR_TRY(clr_test_buffers_bind(buffers, variant, error));
    CLR_TRY(clr_test_buffers_reset(buffers, error));
    CLR_TRY(write_temps_whole(buffers, error));
    clr_worker_phase(worker, CLR_PHASE_LAUNCH, worker->timeout_ns);
    return run_logged(buffers, variant, log, error);
}

void clr_serve_simulate(clr_worker *worker, const clr_message *message)
{
    /* Oclgrind checks an access against the whole allocation, so that must have no guards. */
    worker->device_context.guard_bytes = 0;
    worker->device_context.is_cpu = false;
    clr_launch *launch = NULL;
    clr_case *test_case = clr_case_of_item(
        worker, json_array_get(json_object_get(message->head, "items"), 0), &launch);
    cl_program program = clr_program_of_request(worker, message, test_case, launch)->build.program;
    char log[MAX_LOG_BYTES + 1] = "";
    clr_variant variant = {0};
    clrec_error error;
    clock_t began = clock();
    bool ran = program && clr_variant_create(&variant, launch, program, &error) == CLREC_OK &&
               simulate(worker, test_case, &variant, log, &error) == CLREC_OK;
    clr_worker_send(worker,
                    json_pack("{sssssosI}", "type", "result", "outcome",
                              clr_outcome_name(ran ? CLR_TRIAL_OK : CLR_TRIAL_LAUNCH_FAILED),
                              "message", clr_json_text(log), "time_ns",
                              (json_int_t)(clock() - began) * (CLR_NS_PER_S / CLOCKS_PER_SEC)),
                    NULL, 0);
    clr_worker_send(worker, json_pack("{ss}", "type", "done"), NULL, 0);
    clr_test_buffers_clear(&test_case->buffers);
    clr_variant_clear(&variant);
    clr_launch_destroy(launch);
}
