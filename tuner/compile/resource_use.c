#include "tuner/compile/resource_use.h"

#include "support/base/alloc.h"

enum { KERNEL_SPILL_MEM_SIZE_INTEL = 0x4109, INTEL_VENDOR_ID = 0x8086 };

/* -1 if the driver does not tell. */
static json_int_t ask(cl_kernel kernel, cl_device_id device, cl_uint query)
{
    cl_ulong bytes = 0;
    cl_int code = clGetKernelWorkGroupInfo(kernel, device, query, sizeof bytes, &bytes, NULL);
    return code == CL_SUCCESS && bytes <= INT64_MAX / 2 ? (json_int_t)bytes : -1;
}

static json_int_t ask_scratch(cl_kernel kernel, cl_device_id device)
{
    cl_device_type type = 0;
    cl_uint vendor = 0;
    clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(device, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
    /* A CPU keeps private data on its stack, and PoCL gives every kernel the same number. */
    if (type & CL_DEVICE_TYPE_CPU)
        return -1;
    json_int_t bytes = ask(kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE);
    /* Intel counts spilled registers apart from private arrays. */
    json_int_t spilled =
        vendor == INTEL_VENDOR_ID ? ask(kernel, device, KERNEL_SPILL_MEM_SIZE_INTEL) : 0;
    return spilled > bytes && spilled > 0 ? spilled : bytes;
}

json_t *clr_kernel_resources(const clr_compile_target *target, const clr_compilation *build,
                             const char *name, cl_kernel kernel)
{
    json_t *resources = clr_must(json_object());
    clr_resources_add(resources, json_object_get(build->kernels, name));
    if (!kernel)
        return resources;
    json_t *answers =
        clr_must(json_pack("{sIsI}", CLR_SCRATCH_BYTES, ask_scratch(kernel, target->device),
                           CLR_LOCAL_BYTES, ask(kernel, target->device, CL_KERNEL_LOCAL_MEM_SIZE)));
    clr_resources_add(resources, answers);
    json_decref(answers);
    return resources;
}
