#include "layer/intercept/own_binaries.h"

#include "layer/intercept/build_state.h"
#include "layer/intercept/pending_binary.h"
#include "layer/intercept/program_info.h"
#include "layer/intercept/settings.h"

#include <stdlib.h>
#include <string.h>

struct clr_binary_origin {
    clr_digest digest; /* of the binary */
    clr_resolved_source resolved;
    json_t *metadata;
    int64_t build_ns;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static clr_map origins; /* from the start of a digest to its origin's address */

static uint64_t key_of(clr_digest digest)
{
    digest.hex[16] = '\0';
    return strtoull(digest.hex, NULL, 16);
}

static const clr_binary_origin *find(const clr_digest *digest)
{
    pthread_mutex_lock(&lock);
    const clr_binary_origin *origin =
        (const clr_binary_origin *)(uintptr_t)clr_map_get(&origins, key_of(*digest));
    pthread_mutex_unlock(&lock);
    return origin && clr_digest_equal(&origin->digest, digest) ? origin : NULL;
}

static void note(const clr_build *build, cl_device_id device, const void *binary, size_t size)
{
    clr_digest digest = clr_digest_of(binary, size);
    clr_binary_origin *origin = find(&digest) ? NULL : calloc(1, sizeof *origin);
    if (!origin)
        return;
    origin->digest = digest;
    origin->build_ns = build->build_ns;
    origin->metadata = json_deep_copy(clr_build_metadata(build, device));
    pthread_mutex_lock(&lock);
    bool added = !clr_map_get(&origins, key_of(digest)) &&
                 clr_resolved_source_copy(&build->resolved, &origin->resolved) &&
                 clr_map_put(&origins, key_of(digest), (uintptr_t)origin);
    pthread_mutex_unlock(&lock);
    if (added)
        return;
    clr_resolved_source_clear(&origin->resolved);
    json_decref(origin->metadata);
    free(origin);
}

void clr_own_binaries_note(clr_program *program, void *const *binaries)
{
    size_t bytes = 0;
    if (!program->build.resolved.source ||
        clr_driver.clGetProgramInfo(program->handle, CL_PROGRAM_DEVICES, 0, NULL, &bytes))
        return;
    size_t count = bytes / sizeof(cl_device_id);
    cl_device_id *devices = calloc(count + 1, sizeof *devices);
    size_t *sizes = calloc(count + 1, sizeof *sizes);
    if (devices && sizes &&
        !clr_driver.clGetProgramInfo(program->handle, CL_PROGRAM_DEVICES, bytes, devices, NULL) &&
        !clr_program_info(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL))
        for (size_t i = 0; i < count; i++)
            if (binaries[i] && sizes[i] && clr_build_is_for(&program->build, devices[i]))
                note(&program->build, devices[i], binaries[i], sizes[i]);
    free(sizes);
    free(devices);
}

const clr_binary_origin *clr_own_binaries_find(cl_uint count, const size_t *sizes,
                                               const unsigned char **binaries)
{
    pthread_mutex_lock(&lock);
    bool any_known = origins.count > 0;
    pthread_mutex_unlock(&lock);
    const clr_binary_origin *first = NULL;
    for (cl_uint i = 0; any_known && i < count; i++) {
        clr_digest digest = clr_digest_of(binaries[i], sizes[i]);
        const clr_binary_origin *origin = find(&digest);
        first = first ? first : origin;
        if (!origin || !clr_digest_equal(&origin->resolved.build_key, &first->resolved.build_key))
            return NULL;
    }
    return first;
}

void clr_own_binaries_adopt(clr_program *program, cl_uint count, const cl_device_id *devices,
                            const char *options)
{
    const clr_binary_origin *origin = program->origin;
    clr_build *build = &program->build;
    if (program->kernel_count || !clr_build_begin(program->handle, count, devices, options, build))
        return;
    build->build_ns = origin->build_ns;
    build->metadata = json_array();
    bool complete = clr_resolved_source_copy(&origin->resolved, &build->resolved);
    for (cl_uint i = 0; i < build->device_count && complete; i++)
        complete = json_array_append_new(build->metadata, origin->metadata
                                                              ? json_deep_copy(origin->metadata)
                                                              : json_null()) == 0;
    if (!complete)
        clr_build_clear(build);
    else if (clr_layer.learn)
        build->pending_binary = clr_pending_binary_share(program->context, build, &build->stored);
}
