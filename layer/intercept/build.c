/* clBuildProgram: from the store if it can be, else by the driver, watched. */
#include "layer/intercept/facts.h"
#include "layer/intercept/learn.h"
#include "layer/intercept/serve.h"
#include "records/base/clock.h"
#include "records/device/program.h"
#include "support/driver/half_hint.h"

#include <stdlib.h>
#include <string.h>

void clr_build_clear(clr_build *build)
{
    if (build->pending_binary)
        clr_pending_binary_end(build->pending_binary, false);
    if (build->stored)
        clReleaseProgram(build->stored);
    if (build->source_build)
        clReleaseProgram(build->source_build);
    for (cl_uint i = 0; build->binaries && i < build->device_count; i++)
        clr_text_free(&build->binaries[i]);
    free(build->binaries);
    clr_origin_clear(&build->origin);
    json_decref(build->facts);
    json_decref(build->types);
    free(build->no_origin);
    free(build->options);
    free(build->devices);
    *build = (clr_build){0};
}

/* A sub-device that is not listed goes by its parent: PoCL's programs list only root devices. */
static size_t index_of(cl_device_id device, const cl_device_id *devices, size_t count)
{
    size_t index = 0;
    while (index < count && devices[index] != device)
        index++;
    cl_device_id parent = NULL;
    if (count && index == count && device)
        clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL);
    return parent ? index_of(parent, devices, count) : index;
}

bool clr_build_is_for(const clr_build *build, cl_device_id device)
{
    return index_of(device, build->devices, build->device_count) < build->device_count;
}

const json_t *clr_build_facts(const clr_build *build, cl_device_id device)
{
    return json_array_get(build->facts, index_of(device, build->devices, build->device_count));
}

clrec_status clr_build_binary(const clr_build *build, cl_program from, cl_device_id device,
                              clr_text *out)
{
    size_t index = index_of(device, build->devices, build->device_count);
    if (index == build->device_count)
        return CLREC_OK;
    if (!build->stored)
        return clr_program_binary(from, device, out, NULL);
    clr_text_append(out, build->binaries[index].data, build->binaries[index].size);
    return out->failed ? CLREC_NO_MEMORY : CLREC_OK;
}

void clr_build_supersede(clr_program *program, cl_uint count, const cl_device_id *devices)
{
    clr_build *old = &program->build;
    if (old->pending_binary)
        clr_pending_binary_end(old->pending_binary, true);
    old->pending_binary = NULL;
    for (cl_uint i = 0; old->stored && count && i < old->device_count; i++) {
        if (index_of(old->devices[i], devices, count) < count)
            continue;
        clBuildProgram(program->handle, 1, &old->devices[i], old->options, NULL, NULL);
        program->driver_has_built = true;
    }
    clr_build_clear(old);
}

cl_program clr_program_source_build(clr_program *program)
{
    clr_build *build = &program->build;
    if (build->source_build)
        return build->source_build;
    const char *source = build->origin.source;
    cl_program source_build = clCreateProgramWithSource(program->context, 1, &source, NULL, NULL);
    if (source_build && clBuildProgram(source_build, build->device_count, build->devices,
                                       build->origin.options, NULL, NULL) == CL_SUCCESS)
        build->source_build = source_build;
    else if (source_build)
        clReleaseProgram(source_build);
    return build->source_build;
}

/* False if memory ran out or a device is not the program's, which is the driver's to refuse. */
static bool choose_devices(cl_program handle, cl_uint count, const cl_device_id *devices,
                           clr_build *build, bool *all)
{
    size_t bytes = 0;
    if (clGetProgramInfo(handle, CL_PROGRAM_DEVICES, 0, NULL, &bytes) != CL_SUCCESS || !bytes)
        return false;
    size_t known = bytes / sizeof(cl_device_id);
    cl_device_id *listed = malloc(bytes);
    build->devices = malloc(bytes);
    bool valid = listed && build->devices &&
                 clGetProgramInfo(handle, CL_PROGRAM_DEVICES, bytes, listed, NULL) == CL_SUCCESS;
    for (size_t i = 0; valid && i < (count ? count : known); i++) {
        size_t index = count ? index_of(devices[i], listed, known) : i;
        valid = index < known;
        if (valid && !clr_build_is_for(build, listed[index]))
            build->devices[build->device_count++] = listed[index];
    }
    free(listed);
    *all = build->device_count == known;
    return valid;
}

/* A capture needs the arguments' kinds and types, which most drivers only keep on request. */
static cl_int compile(const clr_program *program, const char *options)
{
    const clr_build *build = &program->build;
    cl_int code = CL_INVALID_BUILD_OPTIONS;
    char *more =
        clr_layer.capture_state ? clr_format("%s " CLR_ARG_INFO_OPTION, build->options) : NULL;
    if (more)
        code =
            clBuildProgram(program->handle, build->device_count, build->devices, more, NULL, NULL);
    free(more);
    if (code != CL_INVALID_BUILD_OPTIONS)
        return code;
    return clBuildProgram(program->handle, build->device_count, build->devices, options, NULL,
                          NULL);
}

static void gather_facts(clr_program *program)
{
    clr_build *build = &program->build;
    build->facts = json_array();
    for (cl_uint i = 0; i < build->device_count; i++) {
        json_t *facts = clr_facts_gather(program->handle, build->devices[i], build->build_ns);
        if (facts && clr_layer.capture_state && build->origin.source)
            clr_facts_save(clr_layer.capture_state->folder, &build->origin.build_key,
                           build->devices[i], facts);
        if (json_array_append_new(build->facts, facts ? facts : json_null()) != 0)
            break;
    }
}

/* TVM's half kernels refuse to compile where the extension is not listed, as on NVIDIA. */
static void log_hint(const clr_program *program)
{
    json_t *log = clr_program_build_log(program->handle, program->build.devices[0]);
    const char *text = log ? json_string_value(log) : "";
    if (clr_half_hint_applies(program->source, text))
        clr_layer_log("hint", json_pack("{ss}", "text", CLR_HALF_HINT));
    json_decref(log);
}

static cl_int compile_watched(clr_program *program, const char *options)
{
    clr_build *build = &program->build;
    int64_t start_ns = clr_now_ns();
    cl_int code = compile(program, options);
    build->build_ns = clr_now_ns() - start_ns;
    if (code == CL_BUILD_PROGRAM_FAILURE)
        log_hint(program);
    if (code == CL_SUCCESS && (clr_layer.capture_state || clr_layer.learn))
        gather_facts(program);
    if (code == CL_SUCCESS && clr_layer.learn && build->origin.source)
        build->pending_binary = clr_pending_binary_begin(program->handle, build);
    return code;
}

static bool serve(clr_program *program, bool all_devices, clrec_error *miss)
{
    const clr_build *build = &program->build;
    if (!build->origin.source)
        return false;
    if (program->driver_has_built && !all_devices) {
        clr_error_set(miss, CLREC_NOT_FOUND, "the program is built for one device after another");
        return false;
    }
    return clr_serve(program, miss) == CLREC_OK;
}

bool clr_build_run(clr_program *program, cl_uint count, const cl_device_id *devices,
                   const char *options, bool in_background, cl_int *code)
{
    if (program->kernel_count) {
        *code = CL_INVALID_OPERATION;
        return true;
    }
    clr_build *build = &program->build;
    program->options_differ |=
        build->options && strcmp(build->options, options ? options : "") != 0;
    clr_build_supersede(program, count, devices);
    bool all_devices = false;
    build->options = strdup(options ? options : "");
    if (!build->options || !choose_devices(program->handle, count, devices, build, &all_devices)) {
        clr_build_clear(build);
        program->driver_has_built = true;
        return false;
    }
    clrec_error miss = {0};
    int64_t start_ns = clr_now_ns();
    if (clr_origin_make(program->source, build->options, &build->origin, &miss) != CLREC_OK)
        build->no_origin = strdup(miss.message);
    if (clr_layer.store_path && serve(program, all_devices, &miss)) {
        clr_serve_log_hit(build, clr_now_ns() - start_ns);
        *code = CL_SUCCESS;
        return true;
    }
    program->driver_has_built = true;
    bool watched = !in_background || clr_layer.capture_state || clr_layer.learn;
    if (watched)
        *code = compile_watched(program, options);
    if (clr_layer.store_path)
        clr_serve_log_miss(watched ? program->handle : NULL, build, miss.message);
    return watched;
}
