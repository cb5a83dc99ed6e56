#include "tuner/worker/programs.h"

#include "records/device/program.h"
#include "support/base/alloc.h"
#include "support/driver/half_hint.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PROGRAMS = 256 };

clr_built *clr_programs_find(clr_worker *worker, const char *id)
{
    for (clr_built **link = &worker->programs; *link; link = &(*link)->next) {
        clr_built *built = *link;
        if (strcmp(built->id, id) == 0) {
            *link = built->next;
            built->next = worker->programs;
            return worker->programs = built;
        }
    }
    return NULL;
}

void clr_programs_forget(clr_worker *worker, clr_built *built)
{
    clr_built **link = &worker->programs;
    while (*link && *link != built)
        link = &(*link)->next;
    *link = built->next;
    if (built->program)
        clReleaseProgram(built->program);
    clr_text_free(&built->log);
    clr_text_free(&built->binary);
    json_decref(built->launched);
    free(built->id);
    free(built);
}

static clr_built *add(clr_worker *worker, const char *id)
{
    clr_built *oldest = worker->programs;
    for (size_t count = 1; oldest && count < MAX_PROGRAMS; count++)
        oldest = oldest->next;
    if (oldest)
        clr_programs_forget(worker, oldest);
    clr_built *built = clr_alloc(1, sizeof *built);
    built->id = clr_must(strdup(id));
    built->launched = clr_must(json_object());
    built->next = worker->programs;
    return worker->programs = built;
}

static void add_hint(clr_text *log, const char *source)
{
    const char *text = clr_text_string(log);
    if (!clr_half_hint_applies(source, text))
        return;
    clr_text hinted = {0};
    clr_text_printf(&hinted, "hint: " CLR_HALF_HINT "\n%s", text);
    clr_text_free(log);
    *log = hinted;
}

clr_built *clr_programs_build(clr_worker *worker, const char *id, const clr_launch *launch,
                              bool bare)
{
    clr_built *built = add(worker, id);
    char *source = clr_must(clr_launch_source(launch));
    char *options =
        clr_must(clr_format("%s%s", launch->unit->options, bare ? "" : " -cl-kernel-arg-info"));
    clrec_error error;
    if (clr_program_from_source(worker->device_context.context, worker->device_context.device,
                                source, options, &built->program, &built->log,
                                &error) != CLREC_OK) {
        bool refused =
            error.cl_code == CL_BUILD_PROGRAM_FAILURE || error.cl_code == CL_INVALID_BUILD_OPTIONS;
        if (!refused && worker->has_launched)
            clr_worker_give_up(worker, &error);
        built->cause = refused ? CLR_CAUSE_COMPILE_ERROR : CLR_CAUSE_DRIVER_ERROR;
        if (strspn(clr_text_string(&built->log), " \r\n") == built->log.size)
            clr_text_add(&built->log, error.message);
        add_hint(&built->log, source);
    }
    free(source);
    free(options);
    return built;
}

clr_built *clr_programs_load(clr_worker *worker, const char *id, const clr_launch *launch,
                             const void *binary, size_t size)
{
    clr_built *built = add(worker, id);
    clrec_error error;
    built->from_binary = true;
    if (clr_program_from_binary(worker->device_context.context, worker->device_context.device,
                                binary, size, launch->unit->options, &built->program,
                                &error) != CLREC_OK) {
        built->cause = CLR_CAUSE_BINARY_REFUSED;
        clr_text_printf(&built->log, "the driver refused the binary: %s", error.message);
    }
    return built;
}
