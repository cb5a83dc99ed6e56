#include "layer/intercept/program_table.h"

#include "layer/intercept/build_state.h"
#include "layer/intercept/handle_table.h"
#include "layer/intercept/unit.h"

#include <stdlib.h>

static clr_handle_table programs = CLR_EMPTY_HANDLE_TABLE;

clr_program *clr_program_lock(cl_program handle, bool retain)
{
    clr_program *program = retain ? clr_handle_table_retain(&programs, handle)
                                  : clr_handle_table_find(&programs, handle);
    if (program)
        pthread_mutex_lock(&program->lock);
    return program;
}

void clr_program_unlock(clr_program *program)
{
    if (program)
        pthread_mutex_unlock(&program->lock);
}

const clr_program *clr_program_find(cl_program handle)
{
    return clr_handle_table_find(&programs, handle);
}

clr_program *clr_program_create(cl_context context)
{
    clr_program *program = calloc(1, sizeof *program);
    if (!program || pthread_mutex_init(&program->lock, NULL) != 0) {
        free(program);
        return NULL;
    }
    program->context = context;
    return program;
}

bool clr_program_track(clr_program *program)
{
    return clr_handle_table_add(&programs, &program->entry, program->handle);
}

void clr_program_retain(cl_program handle)
{
    clr_handle_table_retain(&programs, handle);
}

void clr_program_release(cl_program handle)
{
    clr_program_destroy(clr_handle_table_release(&programs, handle));
}

void clr_program_destroy(clr_program *program)
{
    if (!program)
        return;
    clr_unit_clear(program);
    clr_build_clear(&program->build);
    pthread_mutex_destroy(&program->lock);
    free(program->source);
    free(program);
}
