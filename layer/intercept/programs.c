#include "layer/intercept/programs.h"

#include "layer/intercept/build.h"
#include "layer/intercept/build_state.h"
#include "layer/intercept/driver.h"
#include "layer/intercept/info_reply.h"
#include "layer/intercept/own_binaries.h"
#include "layer/intercept/program_info.h"
#include "layer/intercept/program_table.h"
#include "layer/intercept/settings.h"
#include "layer/intercept/unit.h"

#include <stdlib.h>
#include <string.h>

static char *join(cl_uint count, const char **strings, const size_t *lengths)
{
    clr_text source = {0};
    for (cl_uint i = 0; i < count; i++)
        clr_text_append(&source, strings[i],
                        lengths && lengths[i] ? strnlen(strings[i], lengths[i])
                                              : strlen(strings[i]));
    return clr_text_take(&source);
}

static cl_program CL_API_CALL create(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *code)
{
    cl_program handle =
        clr_driver.clCreateProgramWithSource(context, count, strings, lengths, code);
    clr_program *program = handle ? clr_program_create(context) : NULL;
    if (!program)
        return handle;
    program->handle = handle;
    program->source = join(count, strings, lengths);
    if (!program->source || !clr_program_track(program))
        clr_program_destroy(program);
    return handle;
}

static cl_program CL_API_CALL create_from_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *sizes,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *code)
{
    cl_program handle = clr_driver.clCreateProgramWithBinary(context, count, devices, sizes,
                                                             binaries, statuses, code);
    const clr_binary_origin *origin = handle ? clr_own_binaries_find(count, sizes, binaries) : NULL;
    clr_program *program = origin ? clr_program_create(context) : NULL;
    if (!program)
        return handle;
    program->handle = handle;
    program->origin = origin;
    if (!clr_program_track(program))
        clr_program_destroy(program);
    return handle;
}

static cl_int CL_API_CALL retain(cl_program handle)
{
    clr_program_retain(handle);
    return clr_driver.clRetainProgram(handle);
}

static cl_int CL_API_CALL release(cl_program handle)
{
    clr_program_release(handle);
    return clr_driver.clReleaseProgram(handle);
}

static cl_int CL_API_CALL build(cl_program handle, cl_uint count, const cl_device_id *devices,
                                const char *options, void(CL_CALLBACK *notify)(cl_program, void *),
                                void *user_data)
{
    bool well_formed = !count == !devices && (notify || !user_data);
    clr_program *program = well_formed ? clr_program_lock(handle, false) : NULL;
    if (!program)
        return clr_driver.clBuildProgram(handle, count, devices, options, notify, user_data);
    cl_int code = CL_SUCCESS;
    bool done = program->source
                    ? clr_build_run(program, count, devices, options, notify != NULL, &code)
                    : program->origin != NULL;
    if (program->origin)
        code = program->kernel_count
                   ? CL_INVALID_OPERATION
                   : clr_driver.clBuildProgram(handle, count, devices, options, NULL, NULL);
    if (program->origin && code == CL_SUCCESS)
        clr_own_binaries_adopt(program, count, devices, options);
    /* The application's callback may query the program, so it must be unlocked first. */
    clr_program_unlock(program);
    if (!done)
        return clr_driver.clBuildProgram(handle, count, devices, options, notify, user_data);
    if (notify && (code == CL_SUCCESS || code == CL_BUILD_PROGRAM_FAILURE))
        notify(handle, user_data);
    return code;
}

static cl_int CL_API_CALL get_info(cl_program handle, cl_program_info name, size_t capacity,
                                   void *value, size_t *size_ret)
{
    clr_program *program = clr_program_lock(handle, false);
    cl_int code = program ? clr_program_info(program, name, capacity, value, size_ret)
                          : clr_driver.clGetProgramInfo(handle, name, capacity, value, size_ret);
    if (program && code == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value &&
        (clr_layer_inspects_launches() || clr_layer.learn))
        clr_own_binaries_note(program, value);
    clr_program_unlock(program);
    return code;
}

static cl_int answer_build_info(clr_program *program, cl_device_id device,
                                cl_program_build_info name, size_t capacity, void *value,
                                size_t *size_ret)
{
    const clr_build *built = &program->build;
    const json_t *metadata = clr_build_metadata(built, device);
    cl_int code = CL_SUCCESS;
    if (clr_unit_build_info(program, name, capacity, value, size_ret, &code))
        return code;
    if (name == CL_PROGRAM_BUILD_OPTIONS && clr_build_is_for(built, device))
        return clr_info_reply_string(built->options, capacity, value, size_ret);
    if (!metadata || !built->stored)
        return clr_driver.clGetProgramBuildInfo(program->handle, device, name, capacity, value,
                                                size_ret);
    const char *log = clr_json_string(metadata, "log", NULL);
    if (log && name == CL_PROGRAM_BUILD_LOG)
        return clr_info_reply_string(log, capacity, value, size_ret);
    return clr_driver.clGetProgramBuildInfo(built->stored, device, name, capacity, value, size_ret);
}

static cl_int CL_API_CALL get_build_info(cl_program handle, cl_device_id device,
                                         cl_program_build_info name, size_t capacity, void *value,
                                         size_t *size_ret)
{
    clr_program *program = clr_program_lock(handle, false);
    cl_int code =
        program ? answer_build_info(program, device, name, capacity, value, size_ret)
                : clr_driver.clGetProgramBuildInfo(handle, device, name, capacity, value, size_ret);
    clr_program_unlock(program);
    return code;
}

void clr_program_hooks(cl_icd_dispatch *hooks)
{
    hooks->clCreateProgramWithSource = create;
    hooks->clRetainProgram = retain;
    hooks->clReleaseProgram = release;
    hooks->clBuildProgram = build;
    hooks->clCreateProgramWithBinary = create_from_binary;
    hooks->clGetProgramInfo = get_info;
    hooks->clGetProgramBuildInfo = get_build_info;
}
