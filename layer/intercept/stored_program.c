#include "layer/intercept/stored_program.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/layer_store.h"
#include "layer/intercept/log.h"
#include "layer/intercept/metadata.h"
#include "layer/intercept/settings.h"
#include "records/device/program.h"

#include <stdlib.h>

/* What the store has for one device. */
typedef struct device_binaries {
    clr_digest key;
    clr_binary binaries[CLR_MAX_BINARIES];
    size_t count;
    json_t *notes;
} device_binaries;

static clrec_status look_up(clr_store *store, const clr_digest *build_key, cl_device_id device,
                            device_binaries *found, clrec_error *error)
{
    clr_identity identity;
    CLR_TRY(clr_identity_of(device, &identity, error));
    found->key = clr_binary_key(build_key, &identity);
    CLR_TRY(clr_store_find_binaries(store, &found->key, found->binaries, &found->count, error));
    if (!found->count)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "the store has no binary of this source, with these includes and options, "
                        "for %s with driver %s",
                        identity.name, identity.driver_version);
    return CLREC_OK;
}

/*
 * OpenCL wants a binary built with the options of its source. A learned one had the application's.
 * The tuner adds one more, unless the program is a TVM module's, which has no options at all.
 */
static char *options_of(const clr_build *build, const json_t *notes)
{
    bool has_signatures =
        !clr_json_flag(notes, "learned") &&
        (*build->resolved.options || !clr_layer_store_has_module(&build->resolved.build_key));
    return clr_format("%s%s", build->resolved.options, has_signatures ? CLR_SIGNATURES_OPTION : "");
}

static clrec_status build_stored(clr_program *program, const size_t *sizes,
                                 const unsigned char **binaries, const char *options,
                                 clrec_error *error)
{
    clr_build *build = &program->build;
    cl_int code = CL_SUCCESS;
    cl_program stored = clr_driver.clCreateProgramWithBinary(
        program->context, build->device_count, build->devices, sizes, binaries, NULL, &code);
    if (stored && code == CL_SUCCESS)
        code = clr_driver.clBuildProgram(stored, build->device_count, build->devices, options, NULL,
                                         NULL);
    if (stored && code == CL_SUCCESS) {
        build->stored = stored;
        return CLREC_OK;
    }
    if (stored)
        clr_driver.clReleaseProgram(stored);
    return clr_fail_cl(error, code, "the driver refused the stored binary");
}

/* Tries each device's binary number `choice`, or its last if it has fewer. */
static clrec_status try_choice(clr_store *store, clr_program *program, device_binaries *devices,
                               size_t choice, clrec_error *error)
{
    size_t count = program->build.device_count;
    size_t *sizes = calloc(count, sizeof *sizes);
    const unsigned char **binaries = calloc(count, sizeof *binaries);
    clrec_status status = sizes && binaries ? CLREC_OK : clr_fail_memory(error);
    for (size_t i = 0; i < count && status == CLREC_OK; i++) {
        device_binaries *from = &devices[i];
        clr_text *bytes = &program->build.binaries[i];
        clr_text_free(bytes);
        json_decref(from->notes);
        from->notes = NULL;
        const clr_binary *binary = &from->binaries[choice < from->count ? choice : from->count - 1];
        status = clr_store_get_binary(store, binary, bytes, &from->notes, error);
        sizes[i] = bytes->size;
        binaries[i] = (const unsigned char *)bytes->data;
    }
    char *options = options_of(&program->build, devices[0].notes);
    if (status == CLREC_OK)
        status = options ? build_stored(program, sizes, binaries, options, error)
                         : clr_fail_memory(error);
    free(options);
    free(binaries);
    free(sizes);
    return status;
}

static clrec_status attach_metadata(clr_build *build, const device_binaries *devices,
                                    clrec_error *error)
{
    build->metadata = json_array();
    for (size_t i = 0; i < build->device_count; i++) {
        json_t *metadata = json_incref(json_object_get(devices[i].notes, "program"));
        if (!metadata)
            metadata = clr_metadata_load(clr_layer.store_path, &devices[i].key);
        if (json_array_append_new(build->metadata, metadata ? metadata : json_null()) == 0)
            continue;
        json_decref(build->metadata);
        clr_driver.clReleaseProgram(build->stored);
        build->metadata = NULL;
        build->stored = NULL;
        return clr_fail_memory(error);
    }
    return CLREC_OK;
}

clrec_status clr_stored_program_load(clr_program *program, clrec_error *error)
{
    clr_build *build = &program->build;
    clr_store *store = NULL;
    CLR_TRY(clr_layer_store(&store, error));
    build->binaries = calloc(build->device_count, sizeof *build->binaries);
    device_binaries *devices =
        build->binaries ? calloc(build->device_count, sizeof *devices) : NULL;
    if (!devices)
        return clr_fail_memory(error);
    clrec_status status = CLREC_OK;
    size_t choices = 0;
    for (size_t i = 0; i < build->device_count && status == CLREC_OK; i++) {
        status = look_up(store, &build->resolved.build_key, build->devices[i], &devices[i], error);
        choices = devices[i].count > choices ? devices[i].count : choices;
    }
    if (status != CLREC_OK)
        choices = 0;
    for (size_t choice = 0; choice < choices && !build->stored; choice++)
        status = try_choice(store, program, devices, choice, error);
    if (status == CLREC_OK)
        status = attach_metadata(build, devices, error);
    for (size_t i = 0; i < build->device_count; i++)
        json_decref(devices[i].notes);
    free(devices);
    return status;
}

void clr_log_store_hit(const clr_build *build, int64_t load_ns)
{
    json_t *build_ns = json_object_get(json_array_get(build->metadata, 0), "build_ns");
    clr_layer_log("hit", json_pack("{ss so? sI sO?}", "build_key", build->resolved.build_key.hex,
                                   "kernels", clr_program_kernel_names(build->stored), "load_ns",
                                   (json_int_t)load_ns, "build_ns", build_ns));
}

void clr_log_store_miss(cl_program built, const clr_build *build, const char *reason)
{
    const char *key = build->resolved.source ? build->resolved.build_key.hex : NULL;
    clr_layer_log("miss", json_pack("{ss? so? so? so so*}", "build_key", key, "kernels",
                                    built ? clr_program_kernel_names(built) : NULL, "build_ns",
                                    built ? json_integer(build->build_ns) : NULL, "reason",
                                    clr_json_text(reason), "learning",
                                    build->pending_binary ? json_true() : NULL));
}
