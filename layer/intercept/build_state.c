#include "layer/intercept/build_state.h"

#include "layer/intercept/pending_binary.h"
#include "layer/intercept/tuned_build.h"
#include "records/device/program.h"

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

size_t clr_device_index(cl_device_id device, const cl_device_id *devices, size_t count)
{
    size_t index = 0;
    while (index < count && devices[index] != device)
        index++;
    cl_device_id parent = NULL;
    if (count && index == count && device)
        clr_driver.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL);
    return parent ? clr_device_index(parent, devices, count) : index;
}

bool clr_build_is_for(const clr_build *build, cl_device_id device)
{
    return clr_device_index(device, build->devices, build->device_count) < build->device_count;
}

const json_t *clr_build_metadata(const clr_build *build, cl_device_id device)
{
    return json_array_get(build->metadata,
                          clr_device_index(device, build->devices, build->device_count));
}

clrec_status clr_build_binary(const clr_build *build, cl_program from, cl_device_id device,
                              clr_text *out)
{
    size_t index = clr_device_index(device, build->devices, build->device_count);
    if (index == build->device_count)
        return CLREC_OK;
    if (!build->stored)
        return clr_program_binary(from, device, out, NULL);
    clr_text_append(out, build->binaries[index].data, build->binaries[index].size);
    return out->failed ? CLREC_NO_MEMORY : CLREC_OK;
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
        size_t index = count ? clr_device_index(devices[i], listed, known) : i;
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
