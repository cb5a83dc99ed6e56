#include "tuner/worker/programs.h"

#include "records/device/program.h"
#include "support/base/alloc.h"
#include "tuner/worker/self_test.h"

#include <stdlib.h>

enum { MAX_PROGRAMS = 256 };

clr_built *clr_programs_find(clr_worker *worker, const char *id)
{
    for (clr_built **link = &worker->programs; *link; link = &(*link)->next) {
        clr_built *built = *link;
        if (json_object_get(built->ids, id)) {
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
    clr_compilation_clear(&built->build);
    json_decref(built->launched);
    json_decref(built->ids);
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
    built->ids = clr_must(json_pack("{sb}", id, true));
    built->launched = clr_must(json_object());
    built->next = worker->programs;
    return worker->programs = built;
}

clr_built *clr_programs_build(clr_worker *worker, const char *id, const clr_launch *launch,
                              bool wants_signatures)
{
    clr_build_unit unit = clr_build_unit_of(launch, wants_signatures);
    clr_built *built = add(worker, id ? id : unit.key.hex);
    clrec_error error;
    /* A damaged entry in the driver's cache would fail the second try like the first. */
    char *uncached = worker->second_try ? clr_uncached_options(unit.options) : NULL;
    if (uncached)
        unit.options = uncached;
    if (clr_compile_program(&worker->target, &unit, &built->build, &error) != CLREC_OK &&
        !worker->second_try) {
        /* The driver may be failing, or an earlier launch broke it. A fresh worker will tell. */
        if (clr_fault_of(built->build.cause) == CLR_FAULT_MACHINE)
            clr_worker_give_up(worker, &error);
        clr_worker_test_compiler(worker);
    }
    free(uncached);
    clr_build_unit_clear(&unit);
    return built;
}

clr_built *clr_programs_build_shared(clr_worker *worker, const char *id, const char *source,
                                     const char *options)
{
    clr_build_unit unit = {
        .compiler = CLR_DRIVER_COMPILER, .options = options, .wants_signatures = true};
    clr_text_add(&unit.source, source);
    clr_must(clr_text_reserve(&unit.source, 0));
    clr_built *built = add(worker, id);
    clrec_error error;
    if (clr_compile_program(&worker->target, &unit, &built->build, &error) != CLREC_OK)
        clr_text_free(&built->build.log);
    clr_build_unit_clear(&unit);
    return built;
}

void clr_programs_add_id(clr_built *built, const char *id)
{
    json_object_set_new(built->ids, id, json_true());
}

clr_built *clr_programs_load(clr_worker *worker, const char *id, const clr_launch *launch,
                             bool wants_signatures, const void *binary, size_t size)
{
    clr_built *built = add(worker, id);
    built->from_binary = true;
    char *options = clr_must(clr_format("%s%s", launch->pipeline->options,
                                        wants_signatures ? CLR_SIGNATURES_OPTION : ""));
    clr_compilation_load(&worker->target, binary, size, options, &built->build);
    free(options);
    return built;
}
