#include "tuner/worker/compile.h"

#include "records/device/program.h"
#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

static clr_build_unit unit_of(const clr_message *message)
{
    clr_build_unit unit = {.compiler = clr_json_string(message->head, "compiler", ""),
                           .options = clr_json_string(message->head, "options", "")};
    clr_text_append(&unit.source, message->payload, message->payload_size);
    clr_must(clr_text_reserve(&unit.source, 0));
    return unit;
}

void clr_serve_compile(clr_worker *worker, const clr_message *message)
{
    clr_build_unit unit = unit_of(message);
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    clr_compilation build;
    clrec_error error;
    clrec_status status = clr_compile(&worker->target, &unit, &build, &error);
    if (status == CLREC_OK)
        status = clr_compilation_read_binary(&worker->target, &build, &error);
    json_t *done = json_pack("{ss}", "type", "done");
    clr_worker_send(worker, status == CLREC_OK ? done : clr_message_put_error(done, &error),
                    build.binary.data, status == CLREC_OK ? build.binary.size : 0);
    clr_compilation_clear(&build);
    clr_build_unit_clear(&unit);
}

void clr_serve_kernel_names(clr_worker *worker, const clr_message *message)
{
    clr_build_unit unit = unit_of(message);
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    clr_compilation build;
    clrec_error error;
    char *names = clr_compile_program(&worker->target, &unit, &build, &error) == CLREC_OK
                      ? clr_program_kernel_list(build.program)
                      : NULL;
    clr_worker_send(worker, json_pack("{ss}", "type", "done"), names, names ? strlen(names) : 0);
    free(names);
    clr_compilation_clear(&build);
    clr_build_unit_clear(&unit);
}
