#include "layer/intercept/build.h"

#include "layer/intercept/build_state.h"
#include "layer/intercept/driver.h"
#include "layer/intercept/log.h"
#include "layer/intercept/metadata.h"
#include "layer/intercept/pending_binary.h"
#include "layer/intercept/settings.h"
#include "layer/intercept/stored_program.h"
#include "layer/intercept/unit.h"
#include "records/base/clock.h"
#include "records/device/program.h"
#include "support/driver/half_hint.h"

#include <stdlib.h>
#include <string.h>

void clr_build_supersede(clr_program *program, cl_uint count, const cl_device_id *devices)
{
    clr_build *old = &program->build;
    if (old->pending_binary)
        clr_pending_binary_end(old->pending_binary, true);
    old->pending_binary = NULL;
    for (cl_uint i = 0; old->stored && count && i < old->device_count; i++) {
        if (clr_device_index(old->devices[i], devices, count) < count)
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
