#include "probe/device/device.h"

clrec_status clr_device_create_context(const clr_device *device, cl_context *context,
                                       clrec_error *error)
{
    /* Without this property, the specification leaves the choice of platform to the loader. */
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)device->platform, 0};
    cl_int code = CL_SUCCESS;
    *context = clCreateContext(properties, 1, &device->id, NULL, NULL, &code);
    return *context ? CLREC_OK : clr_fail_cl(error, code, "clCreateContext");
}
