#include "layer/intercept/unit.h"

#include "layer/intercept/build_state.h"
#include "layer/intercept/info_reply.h"
#include "records/base/clock.h"

#include <stdlib.h>

void clr_unit_clear(clr_program *program)
{
    clr_unit *unit = program->unit;
    if (!unit)
        return;
    clr_build_clear(&unit->call);
    json_decref(unit->parts);
    json_decref(unit->headers);
    json_decref(unit->deferred);
    free(unit);
    program->unit = NULL;
}

void clr_unit_compile_now(clr_program *program)
{
    clr_unit *unit = program->unit;
    if (!unit || !unit->deferred)
        return;
    cl_uint count = 0;
    cl_program *headers = calloc(json_object_size(unit->headers) + 1, sizeof *headers);
    const char **names = calloc(json_object_size(unit->headers) + 1, sizeof *names);
    for (void *at = json_object_iter(unit->headers); at && headers && names;
         at = json_object_iter_next(unit->headers, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        names[count] = json_object_iter_key(at);
        headers[count] = clr_driver.clCreateProgramWithSource(program->context, 1, &text, 0, NULL);
        count += headers[count] != NULL;
    }
    int64_t start_ns = clr_now_ns();
    clr_driver.clCompileProgram(program->handle, unit->call.device_count, unit->call.devices,
                                unit->call.options, count, count ? headers : NULL,
                                count ? names : NULL, NULL, NULL);
    unit->compile_ns = clr_now_ns() - start_ns;
    while (count)
        clr_driver.clReleaseProgram(headers[--count]);
    free(headers);
    free(names);
    json_decref(unit->deferred);
    unit->deferred = NULL;
}

bool clr_unit_build_info(clr_program *program, cl_program_build_info name, size_t capacity,
                         void *value, size_t *size_ret, cl_int *code)
{
    const clr_unit *unit = program->unit;
    const cl_build_status status = CL_BUILD_SUCCESS;
    const cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    if (!unit || !unit->deferred)
        return false;
    if (name == CL_PROGRAM_BUILD_STATUS)
        *code = clr_info_reply(&status, sizeof status, capacity, value, size_ret);
    else if (name == CL_PROGRAM_BINARY_TYPE)
        *code = clr_info_reply(&type, sizeof type, capacity, value, size_ret);
    else if (name == CL_PROGRAM_BUILD_OPTIONS)
        *code = clr_info_reply_string(unit->call.options, capacity, value, size_ret);
    else if (name == CL_PROGRAM_BUILD_LOG)
        *code = clr_info_reply_string(clr_json_string(unit->deferred, "log", ""), capacity, value,
                                      size_ret);
    else
        return false;
    return true;
}
