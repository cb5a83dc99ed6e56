#include "layer/intercept/linking.h"

#include "layer/intercept/build.h"
#include "layer/intercept/build_state.h"
#include "layer/intercept/joined_source.h"
#include "layer/intercept/log.h"
#include "layer/intercept/metadata.h"
#include "layer/intercept/program_table.h"
#include "layer/intercept/settings.h"
#include "layer/intercept/stored_program.h"
#include "layer/intercept/unit.h"
#include "records/base/clock.h"
#include "records/base/file.h"
#include "records/store/binary.h"

#include <stdlib.h>
#include <string.h>

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *user_data);

/* A unit's metadata lies beside that of whole programs, so it needs a key of its own. */
static clr_digest unit_key(const clr_unit *unit)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "compiled unit");
    clr_hash_string(&hasher, unit->call.resolved.build_key.hex);
    return clr_hash_end(&hasher);
}

/* The first device's metadata, if an earlier run compiled the unit for every device. */
static json_t *find_compiled(const clr_unit *unit)
{
    clr_digest key = unit_key(unit);
    json_t *metadata = NULL;
    for (cl_uint i = unit->call.device_count; i--;) {
        clr_identity identity;
        json_decref(metadata);
        if (clr_identity_of(unit->call.devices[i], &identity, NULL) != CLREC_OK)
            return NULL;
        clr_digest binary_key = clr_binary_key(&key, &identity);
        metadata = clr_metadata_load(clr_layer.store_path, &binary_key);
        if (!metadata)
            return NULL;
    }
    return metadata;
}

static void save_compiled(const clr_program *program)
{
    const clr_unit *unit = program->unit;
    const char *folder = clr_layer.learn ? clr_layer.store_path : clr_layer.capture_state->folder;
    char *sources = clr_format("%s/sources", folder);
    bool has_folder = sources && clr_folder_make(sources, NULL) == CLREC_OK;
    free(sources);
    clr_digest key = unit_key(unit);
    for (cl_uint i = 0; has_folder && i < unit->call.device_count; i++) {
        cl_device_id device = unit->call.devices[i];
        json_t *metadata = clr_metadata_of_unit(program->handle, device, unit->compile_ns);
        clr_metadata_save(folder, &key, device, metadata);
        json_decref(metadata);
    }
}

static clrec_status resolve_unit(const char *source, cl_uint count, const cl_program *headers,
                                 const char **names, clr_unit *unit)
{
    unit->headers = json_object();
    /* Backwards, since the first header of a name is the one that counts. */
    for (cl_uint i = count; i--;) {
        const clr_program *header = clr_program_find(headers[i]);
        if (!header || !header->source ||
            json_object_set_new(unit->headers, names[i], json_string(header->source)) != 0)
            return clr_fail(&unit->error, CLREC_BAD_INPUT, "a header program is not UTF-8 source");
    }
    clr_resolved_source *resolved = &unit->call.resolved;
    CLR_TRY(clr_resolved_source_make(source, unit->call.options, unit->headers, resolved,
                                     &unit->error));
    unit->parts = json_pack("[{ss ss}]", "source", resolved->source, "options", resolved->options);
    return unit->parts ? CLREC_OK : clr_fail_memory(&unit->error);
}

static cl_int CL_API_CALL compile(cl_program handle, cl_uint count, const cl_device_id *devices,
                                  const char *options, cl_uint header_count,
                                  const cl_program *headers, const char **names,
                                  build_callback notify, void *user_data)
{
    bool well_formed = !count == !devices && (notify || !user_data) && !header_count == !headers &&
                       !header_count == !names;
    clr_program *program = well_formed ? clr_program_lock(handle, false) : NULL;
    if (!program || !program->source) {
        clr_program_unlock(program);
        return clr_driver.clCompileProgram(handle, count, devices, options, header_count, headers,
                                           names, notify, user_data);
    }
    if (program->kernel_count) {
        clr_program_unlock(program);
        return CL_INVALID_OPERATION;
    }
    clr_build_supersede(program, count, devices);
    program->driver_has_built = true;
    clr_unit *unit = program->unit = calloc(1, sizeof *unit);
    if (unit && !clr_build_begin(handle, count, devices, options, &unit->call))
        clr_unit_clear(program);
    unit = program->unit;
    bool resolved =
        unit && resolve_unit(program->source, header_count, headers, names, unit) == CLREC_OK;
    if (resolved && clr_layer.store_path)
        unit->deferred = find_compiled(unit);
    cl_int code = CL_SUCCESS;
    if (!unit || !unit->deferred) {
        int64_t start_ns = clr_now_ns();
        code = clr_driver.clCompileProgram(handle, count, devices, options, header_count, headers,
                                           names, NULL, NULL);
        if (unit)
            unit->compile_ns = clr_now_ns() - start_ns;
        if (code != CL_SUCCESS)
            clr_unit_clear(program);
        else if (resolved && (clr_layer.learn || clr_layer.capture_state))
            save_compiled(program);
    }
    clr_program_unlock(program);
    if (notify && (code == CL_SUCCESS || code == CL_COMPILE_PROGRAM_FAILURE))
        notify(handle, user_data);
    return code;
}

/* Collects the inputs' parts in `all`, and their devices if the link names none. */
static clrec_status gather_units(cl_uint count, const cl_program *inputs, clr_unit *all)
{
    all->parts = json_array();
    clrec_status status = CLREC_OK;
    for (cl_uint i = 0; i < count && status == CLREC_OK; i++) {
        clr_program *input = clr_program_lock(inputs[i], false);
        const clr_unit *unit = input ? input->unit : NULL;
        if (!unit || !unit->parts)
            status = clr_fail(&all->error, CLREC_BAD_INPUT, "%s",
                              unit ? unit->error.message
                                   : "it is linked from a binary or IL, which has no source");
        else if (json_array_extend(all->parts, unit->parts) != 0)
            status = clr_fail_memory(&all->error);
        clr_program_unlock(input);
    }
    if (status != CLREC_OK) {
        json_decref(all->parts);
        all->parts = NULL;
    }
    return status;
}

/* Whether every input was compiled for all of the link's devices. Otherwise the driver decides. */
static bool cover_devices(cl_uint count, const cl_program *inputs, const clr_program *linked)
{
    bool covered = true;
    for (cl_uint i = 0; i < count && covered; i++) {
        clr_program *input = clr_program_lock(inputs[i], false);
        covered = input && input->unit && input->context == linked->context;
        for (cl_uint d = 0; covered && d < linked->build.device_count; d++)
            covered = clr_build_is_for(&input->unit->call, linked->build.devices[d]);
        clr_program_unlock(input);
    }
    return covered;
}

/* Returns how long the inputs took to compile. */
static int64_t compile_inputs(cl_uint count, const cl_program *inputs)
{
    int64_t total_ns = 0;
    for (cl_uint i = 0; inputs && i < count; i++) {
        clr_program *input = clr_program_lock(inputs[i], false);
        if (input)
            clr_unit_compile_now(input);
        total_ns += input && input->unit ? input->unit->compile_ns : 0;
        clr_program_unlock(input);
    }
    return total_ns;
}

/* Makes `linked`, which is new and has its devices, from the store or else with the driver. */
static cl_int link_tracked(clr_program *linked, cl_uint count, const cl_program *inputs,
                           const char *options, clr_unit *all)
{
    clr_build *build = &linked->build;
    bool is_library = strstr(build->options, "-create-library") != NULL;
    int64_t start_ns = clr_now_ns();
    bool resolved = gather_units(count, inputs, all) == CLREC_OK && !is_library &&
                    clr_joined_source_make(all->parts, build->options, &build->resolved,
                                           &all->error) == CLREC_OK;
    if (resolved && clr_layer.store_path &&
        clr_stored_program_load(linked, &all->error) == CLREC_OK) {
        linked->handle = build->stored;
        clr_driver.clRetainProgram(linked->handle);
        clr_log_store_hit(build, clr_now_ns() - start_ns);
        return CL_SUCCESS;
    }
    cl_int code = CL_SUCCESS;
    all->compile_ns = compile_inputs(count, inputs);
    start_ns = clr_now_ns();
    linked->handle = clr_driver.clLinkProgram(linked->context, build->device_count, build->devices,
                                              options, count, inputs, NULL, NULL, &code);
    build->build_ns = all->compile_ns + clr_now_ns() - start_ns;
    if (code != CL_SUCCESS || is_library)
        return code;
    if (resolved)
        clr_build_record_link(linked);
    else
        build->unresolved_reason = strdup(all->error.message);
    if (clr_layer.store_path)
        clr_log_store_miss(linked->handle, build, all->error.message);
    return code;
}

static cl_program CL_API_CALL link_units(cl_context context, cl_uint device_count,
                                         const cl_device_id *devices, const char *options,
                                         cl_uint count, const cl_program *inputs,
                                         build_callback notify, void *user_data, cl_int *code_ret)
{
    bool well_formed = !device_count == !devices && (notify || !user_data) && count && inputs;
    clr_program *linked = well_formed ? clr_program_create(context) : NULL;
    clr_unit *all = linked ? calloc(1, sizeof *all) : NULL;
    if (!all || !clr_build_begin(inputs[0], device_count, devices, options, &linked->build) ||
        !cover_devices(count, inputs, linked)) {
        clr_program_destroy(linked);
        free(all);
        compile_inputs(count, inputs);
        cl_program handle = clr_driver.clLinkProgram(context, device_count, devices, options, count,
                                                     inputs, notify, user_data, code_ret);
        if (handle && clr_layer.store_path)
            clr_layer_log("miss", json_pack("{ss}", "reason", "not all of its units have source"));
        return handle;
    }
    linked->unit = all;
    cl_int code = link_tracked(linked, count, inputs, options, all);
    cl_program handle = linked->handle;
    if (strstr(linked->build.options, "-create-library")) {
        all->call = linked->build;
        linked->build = (clr_build){0};
    } else {
        clr_unit_clear(linked);
    }
    if (code != CL_SUCCESS || !clr_program_track(linked))
        clr_program_destroy(linked);
    if (code_ret)
        *code_ret = code;
    if (notify && handle)
        notify(handle, user_data);
    return handle;
}

void clr_linking_hooks(cl_icd_dispatch *hooks)
{
    hooks->clCompileProgram = compile;
    hooks->clLinkProgram = link_units;
}
