#include "layer/intercept/build.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/linking.h"
#include "layer/intercept/log.h"
#include "layer/intercept/metadata.h"
#include "layer/intercept/pending_binary.h"
#include "layer/intercept/settings.h"
#include "layer/intercept/stored_program.h"
#include "layer/intercept/tuned_launch.h"
#include "records/base/clock.h"
#include "records/device/program.h"
#include "support/driver/half_hint.h"

#include <stdlib.h>
#include <string.h>

void clr_build_clear(clr_build *build)
{
    clr_tuned_build_destroy(build->tuned);
    if (build->pending_binary)
        clr_pending_binary_end(build->pending_binary, false);
    if (build->stored)
        clr_driver.clReleaseProgram(build->stored);
    if (build->source_build)
        clr_driver.clReleaseProgram(build->source_build);
    for (cl_uint i = 0; build->binaries && i < build->device_count; i++)
        clr_text_free(&build->binaries[i]);
    free(build->binaries);
    clr_resolved_source_clear(&build->resolved);
    json_decref(build->metadata);
    json_decref(build->types);
    free(build->unresolved_reason);
    free(build->options);
    free(build->devices);
    *build = (clr_build){0};
}

/*
 * The device's index in the list, or `count`. A sub-device that is not listed counts as its parent,
 * because PoCL's programs list only root devices.
 */
static size_t index_of(cl_device_id device, const cl_device_id *devices, size_t count)
{
    size_t index = 0;
    while (index < count && devices[index] != device)
        index++;
    cl_device_id parent = NULL;
    if (count && index == count && device)
        clr_driver.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL);
    return parent ? index_of(parent, devices, count) : index;
}

bool clr_build_is_for(const clr_build *build, cl_device_id device)
{
    return index_of(device, build->devices, build->device_count) < build->device_count;
}

const json_t *clr_build_metadata(const clr_build *build, cl_device_id device)
{
    return json_array_get(build->metadata, index_of(device, build->devices, build->device_count));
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
        clr_driver.clBuildProgram(program->handle, 1, &old->devices[i], old->options, NULL, NULL);
        program->driver_has_built = true;
    }
    clr_build_clear(old);
    clr_unit_clear(program);
}

cl_program clr_program_source_build(clr_program *program)
{
    clr_build *build = &program->build;
    if (build->source_build)
        return build->source_build;
    const char *source = build->resolved.source;
    char *options = clr_format("%s%s", build->resolved.options,
                               clr_layer.capture_state ? CLR_SIGNATURES_OPTION : "");
    cl_program source_build =
        options ? clr_driver.clCreateProgramWithSource(program->context, 1, &source, NULL, NULL)
                : NULL;
    if (source_build && clr_driver.clBuildProgram(source_build, build->device_count, build->devices,
                                                  options, NULL, NULL) == CL_SUCCESS)
        build->source_build = source_build;
    else if (source_build)
        clr_driver.clReleaseProgram(source_build);
    free(options);
    return build->source_build;
}

static bool choose_devices(cl_program handle, cl_uint count, const cl_device_id *devices,
                           clr_build *build)
{
    size_t bytes = 0;
    if (clr_driver.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, 0, NULL, &bytes) != CL_SUCCESS ||
        !bytes)
        return false;
    size_t known = bytes / sizeof(cl_device_id);
    cl_device_id *listed = malloc(bytes);
    build->devices = malloc(bytes);
    bool valid =
        listed && build->devices &&
        clr_driver.clGetProgramInfo(handle, CL_PROGRAM_DEVICES, bytes, listed, NULL) == CL_SUCCESS;
    for (size_t i = 0; valid && i < (count ? count : known); i++) {
        size_t index = count ? index_of(devices[i], listed, known) : i;
        valid = index < known;
        if (valid && !clr_build_is_for(build, listed[index]))
            build->devices[build->device_count++] = listed[index];
    }
    free(listed);
    build->is_for_all_devices = build->device_count == known;
    return valid;
}

bool clr_build_begin(cl_program handle, cl_uint count, const cl_device_id *devices,
                     const char *options, clr_build *build)
{
    clr_build_clear(build);
    build->options = strdup(options ? options : "");
    if (build->options && choose_devices(handle, count, devices, build))
        return true;
    clr_build_clear(build);
    return false;
}

/* A capture needs the arguments' kinds and types, which most drivers only keep on request. */
static cl_int compile(const clr_program *program, const char *options)
{
    const clr_build *build = &program->build;
    cl_int code = CL_INVALID_BUILD_OPTIONS;
    char *more =
        clr_layer.capture_state ? clr_format("%s " CLR_ARG_INFO_OPTION, build->options) : NULL;
    if (more)
        code = clr_driver.clBuildProgram(program->handle, build->device_count, build->devices, more,
                                         NULL, NULL);
    free(more);
    if (code != CL_INVALID_BUILD_OPTIONS)
        return code;
    return clr_driver.clBuildProgram(program->handle, build->device_count, build->devices, options,
                                     NULL, NULL);
}

static void query_metadata(clr_build *build, cl_program built)
{
    build->metadata = json_array();
    for (cl_uint i = 0; i < build->device_count; i++) {
        json_t *metadata = clr_metadata_query(built, build->devices[i], build->build_ns);
        if (metadata && clr_layer.capture_state && build->resolved.source)
            clr_metadata_save(clr_layer.capture_state->folder, &build->resolved.build_key,
                              build->devices[i], metadata);
        if (json_array_append_new(build->metadata, metadata ? metadata : json_null()) != 0)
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

static cl_int compile_and_record(clr_program *program, const char *options)
{
    clr_build *build = &program->build;
    int64_t start_ns = clr_now_ns();
    cl_int code = compile(program, options);
    build->build_ns = clr_now_ns() - start_ns;
    if (code == CL_BUILD_PROGRAM_FAILURE)
        log_hint(program);
    if (code == CL_SUCCESS && (clr_layer.capture_state || clr_layer.learn))
        query_metadata(build, program->handle);
    if (code == CL_SUCCESS && clr_layer.learn && build->resolved.source)
        build->pending_binary = clr_pending_binary_begin(program->handle, build);
    return code;
}

/*
 * A spec has the joined source. So a capture builds that too, which shows that it can be built, and
 * gives the arguments' types, which drivers drop when they link.
 */
void clr_build_record_link(clr_program *program)
{
    clr_build *build = &program->build;
    if (clr_layer.learn) {
        query_metadata(build, program->handle);
        build->pending_binary = clr_pending_binary_begin(program->handle, build);
    } else if (clr_layer.capture_state && clr_program_source_build(program)) {
        query_metadata(build, build->source_build);
    } else if (clr_layer.capture_state) {
        clr_resolved_source_clear(&build->resolved);
        build->unresolved_reason = strdup("its linked units do not compile as one source");
    }
}

static bool load_from_store(clr_program *program, clrec_error *miss)
{
    const clr_build *build = &program->build;
    if (!build->resolved.source)
        return false;
    if (program->driver_has_built && !build->is_for_all_devices) {
        clr_error_set(miss, CLREC_NOT_FOUND, "the program is built for one device after another");
        return false;
    }
    return clr_stored_program_load(program, miss) == CLREC_OK;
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
    if (!clr_build_begin(program->handle, count, devices, options, build)) {
        program->driver_has_built = true;
        return false;
    }
    clrec_error miss = {0};
    int64_t start_ns = clr_now_ns();
    if (clr_resolved_source_make(program->source, build->options, NULL, &build->resolved, &miss) !=
        CLREC_OK)
        build->unresolved_reason = strdup(miss.message);
    if (clr_layer.store_path && load_from_store(program, &miss)) {
        clr_log_store_hit(build, clr_now_ns() - start_ns);
        *code = CL_SUCCESS;
        return true;
    }
    program->driver_has_built = true;
    bool compiled_here = !in_background || clr_layer.capture_state || clr_layer.learn;
    if (compiled_here)
        *code = compile_and_record(program, options);
    if (clr_layer.store_path)
        clr_log_store_miss(compiled_here ? program->handle : NULL, build, miss.message);
    return compiled_here;
}
