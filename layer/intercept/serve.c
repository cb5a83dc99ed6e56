#include "layer/intercept/serve.h"

#include "layer/intercept/facts.h"

#include <stdlib.h>

/* What the store has for one device. */
typedef struct shelf {
    clr_digest key;
    clr_binary binaries[CLR_MAX_BINARIES];
    size_t count;
    json_t *notes;
} shelf;

clrec_status clr_layer_store(clr_store **store, clrec_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static clr_store *opened;
    pthread_mutex_lock(&lock);
    clrec_status status =
        opened ? CLREC_OK : clr_store_open(clr_layer.store_path, clr_layer.learn, &opened, error);
    *store = opened;
    pthread_mutex_unlock(&lock);
    return status;
}

static clrec_status look_up(clr_store *store, const clr_digest *build_key, cl_device_id device,
                            shelf *found, clrec_error *error)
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

/* The program keeps its options: some drivers read them again when they finish a binary. */
static clrec_status build_stored(clr_program *program, const size_t *sizes,
                                 const unsigned char **binaries, clrec_error *error)
{
    clr_build *build = &program->build;
    cl_int code = CL_SUCCESS;
    cl_program stored = clCreateProgramWithBinary(program->context, build->device_count,
                                                  build->devices, sizes, binaries, NULL, &code);
    if (stored && code == CL_SUCCESS)
        code = clBuildProgram(stored, build->device_count, build->devices, build->origin.options,
                              NULL, NULL);
    if (stored && code == CL_SUCCESS) {
        build->stored = stored;
        return CLREC_OK;
    }
    if (stored)
        clReleaseProgram(stored);
    return clr_fail_cl(error, code, "the driver refused the stored binary");
}

/* Tries each device's binary number `choice`, or its last if it has fewer. */
static clrec_status try_choice(clr_store *store, clr_program *program, shelf *shelves,
                               size_t choice, clrec_error *error)
{
    size_t count = program->build.device_count;
    size_t *sizes = calloc(count, sizeof *sizes);
    const unsigned char **binaries = calloc(count, sizeof *binaries);
    clrec_status status = sizes && binaries ? CLREC_OK : clr_fail_memory(error);
    for (size_t i = 0; i < count && status == CLREC_OK; i++) {
        shelf *from = &shelves[i];
        clr_text *bytes = &program->build.binaries[i];
        clr_text_free(bytes);
        json_decref(from->notes);
        from->notes = NULL;
        const clr_binary *binary = &from->binaries[choice < from->count ? choice : from->count - 1];
        status = clr_store_get_binary(store, binary, bytes, &from->notes, error);
        sizes[i] = bytes->size;
        binaries[i] = (const unsigned char *)bytes->data;
    }
    if (status == CLREC_OK)
        status = build_stored(program, sizes, binaries, error);
    free(binaries);
    free(sizes);
    return status;
}

static clrec_status attach_facts(clr_build *build, const shelf *shelves, clrec_error *error)
{
    build->facts = json_array();
    for (size_t i = 0; i < build->device_count; i++) {
        json_t *facts = json_incref(json_object_get(shelves[i].notes, "program"));
        if (!facts)
            facts = clr_facts_load(clr_layer.store_path, &shelves[i].key);
        if (json_array_append_new(build->facts, facts ? facts : json_null()) == 0)
            continue;
        json_decref(build->facts);
        clReleaseProgram(build->stored);
        build->facts = NULL;
        build->stored = NULL;
        return clr_fail_memory(error);
    }
    return CLREC_OK;
}

clrec_status clr_serve(clr_program *program, clrec_error *error)
{
    clr_build *build = &program->build;
    clr_store *store = NULL;
    CLR_TRY(clr_layer_store(&store, error));
    build->binaries = calloc(build->device_count, sizeof *build->binaries);
    shelf *shelves = build->binaries ? calloc(build->device_count, sizeof *shelves) : NULL;
    if (!shelves)
        return clr_fail_memory(error);
    clrec_status status = CLREC_OK;
    size_t choices = 0;
    for (size_t i = 0; i < build->device_count && status == CLREC_OK; i++) {
        status = look_up(store, &build->origin.build_key, build->devices[i], &shelves[i], error);
        choices = shelves[i].count > choices ? shelves[i].count : choices;
    }
    if (status != CLREC_OK)
        choices = 0;
    for (size_t choice = 0; choice < choices && !build->stored; choice++)
        status = try_choice(store, program, shelves, choice, error);
    if (status == CLREC_OK)
        status = attach_facts(build, shelves, error);
    for (size_t i = 0; i < build->device_count; i++)
        json_decref(shelves[i].notes);
    free(shelves);
    return status;
}

void clr_serve_log_hit(const clr_build *build, int64_t load_ns)
{
    json_t *build_ns = json_object_get(json_array_get(build->facts, 0), "build_ns");
    clr_layer_log("hit", json_pack("{ss so? sI sO?}", "build_key", build->origin.build_key.hex,
                                   "kernels", clr_program_kernel_names(build->stored), "load_ns",
                                   (json_int_t)load_ns, "build_ns", build_ns));
}

void clr_serve_log_miss(cl_program built, const clr_build *build, const char *reason)
{
    const char *key = build->origin.source ? build->origin.build_key.hex : NULL;
    clr_layer_log("miss", json_pack("{ss? so? so? so}", "build_key", key, "kernels",
                                    built ? clr_program_kernel_names(built) : NULL, "build_ns",
                                    built ? json_integer(build->build_ns) : NULL, "reason",
                                    clr_json_text(reason)));
}
