/*
 * ROCm's OpenCL without a GPU. It has an *offline device* for every architecture, which builds by
 * the same path as a real one. Only a context made with CL_CONTEXT_OFFLINE_DEVICES_AMD lists them.
 */
#include "records/device/info.h"
#include "support/base/alloc.h"
#include "tuner/compile/compiler.h"

#include <stdlib.h>
#include <string.h>

enum { CONTEXT_OFFLINE_DEVICES_AMD = 0x403F, MAX_PLATFORMS = 32, MAX_DEVICES = 1024 };

extern const clr_compiler clr_driver_compiler;

/* Found once, and kept until the process ends. */
static struct {
    cl_context context;
    cl_device_id devices[MAX_DEVICES];
    size_t count;
} offline;

static bool answer_has(cl_platform_id platform, cl_device_id device, cl_uint query,
                       const char *part)
{
    clr_text text = {0};
    clr_info_text(platform, device, query, &text);
    bool found = strstr(clr_text_string(&text), part) != NULL;
    clr_text_free(&text);
    return found;
}

static void list_devices(cl_platform_id platform)
{
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, (cl_context_properties)platform, CONTEXT_OFFLINE_DEVICES_AMD, 1, 0};
    size_t size = 0;
    offline.context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
    if (!offline.context || clGetContextInfo(offline.context, CL_CONTEXT_DEVICES,
                                             sizeof offline.devices, offline.devices, &size))
        return;
    /* A real card would build only for its own xnack and sramecc settings. */
    for (size_t i = 0; i < size / sizeof(cl_device_id); i++)
        if (answer_has(NULL, offline.devices[i], CL_DRIVER_VERSION, "[Offline]") &&
            answer_has(NULL, offline.devices[i], CL_DRIVER_VERSION, "HSA"))
            offline.devices[offline.count++] = offline.devices[i];
}

static clrec_status open_devices(clrec_error *error)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    if (!offline.count && clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) == CL_SUCCESS)
        for (cl_uint i = 0; i < count && i < MAX_PLATFORMS && !offline.count; i++)
            if (answer_has(platforms[i], NULL, CL_PLATFORM_VERSION, "AMD-APP"))
                list_devices(platforms[i]);
    if (offline.count)
        return CLREC_OK;
    return clr_fail(error, CLREC_NOT_FOUND,
                    "ROCm's OpenCL was not found. Install the package rocm-opencl-icd (Debian and "
                    "Ubuntu) or rocm-opencl-runtime (AMD); it needs no GPU");
}

/* None for a name with an xnack or sramecc suffix. */
static clr_target target_of(cl_device_id device)
{
    clr_text name = {0};
    clr_info_text(NULL, device, CL_DEVICE_NAME, &name);
    clr_target target = clr_target_parse(clr_text_string(&name), name.size);
    clr_text_free(&name);
    return target;
}

static clrec_status describe(clr_text *version, json_t *targets, clrec_error *error)
{
    CLR_TRY(open_devices(error));
    clr_info_text(NULL, offline.devices[0], CL_DRIVER_VERSION, version);
    for (size_t i = 0; i < offline.count; i++) {
        clr_target target = target_of(offline.devices[i]);
        if (target.vendor)
            json_array_append_new(targets, json_string(target.name));
    }
    return CLREC_OK;
}

static clrec_status check_target(const clr_target *target, clrec_error *error)
{
    if (target->vendor != CLR_TARGET_AMD)
        return clr_fail(error, CLREC_NOT_FOUND, "the compiler 'rocm' builds only for ROCm's GPUs");
    return CLREC_OK;
}

static clrec_status compile(const clr_compile_target *target, const clr_build_unit *unit,
                            clr_compilation *build, clrec_error *error)
{
    CLR_TRY(open_devices(error));
    clr_compile_target stand_in = {offline.context, NULL, target->architecture};
    for (size_t i = 0; i < offline.count && !stand_in.device; i++)
        if (target_of(offline.devices[i]).number == target->architecture.number)
            stand_in.device = offline.devices[i];
    if (!stand_in.device)
        return clr_fail(error, CLREC_NOT_FOUND, "this ROCm has no target %s",
                        target->architecture.name);
    /* An offline device has no images, and leaves this macro out. */
    clr_build_unit with_images = *unit;
    char *options = clr_must(
        clr_format("%s%s", unit->options,
                   clr_target_has_images(&target->architecture) ? " -D__IMAGE_SUPPORT__=1" : ""));
    with_images.options = options;
    clrec_status status = clr_driver_compiler.compile(&stand_in, &with_images, build, error);
    free(options);
    CLR_TRY(status);
    status = clr_driver_compiler.read_binary(&stand_in, build, error);
    clReleaseProgram(build->program);
    build->program = NULL;
    return status;
}

const clr_compiler clr_rocm_compiler = {.name = CLR_ROCM_COMPILER,
                                        .check_target = check_target,
                                        .compile = compile,
                                        .describe = describe};
