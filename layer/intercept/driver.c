/*
 * The code that the layer shares with the programs (records/device, support/driver) calls OpenCL by
 * name. The programs get those names from the loader. The layer has no loader, so it gets them
 * here, hidden from the application. One that is missing fails the link. The layer's own code calls
 * clr_driver directly.
 */
#include "layer/intercept/driver.h"

cl_icd_dispatch clr_driver;

#define FORWARD(result, name, parameters, arguments) \
    result CL_API_CALL name parameters               \
    {                                                \
        return clr_driver.name arguments;            \
    }

#define FORWARD_INFO(name, type)                                                                   \
    FORWARD(cl_int, name, (type object, cl_uint what, size_t capacity, void *value, size_t *size), \
            (object, what, capacity, value, size))

/* The headers' names for the parameters add nothing here. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
FORWARD_INFO(clGetPlatformInfo, cl_platform_id)
FORWARD_INFO(clGetDeviceInfo, cl_device_id)
FORWARD_INFO(clGetProgramInfo, cl_program)
FORWARD(cl_int, clGetProgramBuildInfo,
        (cl_program program, cl_device_id device, cl_uint what, size_t capacity, void *value,
         size_t *size),
        (program, device, what, capacity, value, size))
FORWARD(cl_int, clReleaseProgram, (cl_program program), (program))
FORWARD(cl_program, clCreateProgramWithSource,
        (cl_context context, cl_uint count, const char **strings, const size_t *lengths,
         cl_int *code),
        (context, count, strings, lengths, code))
FORWARD(cl_program, clCreateProgramWithBinary,
        (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes,
         const unsigned char **binaries, cl_int *statuses, cl_int *code),
        (context, count, devices, sizes, binaries, statuses, code))
FORWARD(cl_int, clBuildProgram,
        (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
         void (CL_CALLBACK *notify)(cl_program, void *), void *data),
        (program, count, devices, options, notify, data))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
