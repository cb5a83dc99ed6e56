/*
 * The OpenCL functions, for the layer's own calls and those of the code that it shares with the
 * library. They are private to the layer and go to the table below it. Calling a loader instead
 * would come back into the hooks, and the one that we linked might not be the program's.
 */
#include "layer/intercept/layer.h"

cl_icd_dispatch clr_driver;

#define FORWARD(result, name, parameters, arguments) \
    result CL_API_CALL name parameters               \
    {                                                \
        return clr_driver.name arguments;            \
    }

#define FORWARD_HANDLE(name, type) FORWARD(cl_int, name, (type object), (object))

#define FORWARD_INFO(name, type)                                                               \
    FORWARD(cl_int, name, (type object, cl_uint what, size_t room, void *value, size_t *size), \
            (object, what, room, value, size))

#define FORWARD_PART_INFO(name, type, part_type)                                                 \
    FORWARD(cl_int, name,                                                                        \
            (type object, part_type part, cl_uint what, size_t room, void *value, size_t *size), \
            (object, part, what, room, value, size))

#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAITS wait_count, waits, event

/* The headers' names for the parameters add nothing here. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* clang-format off */
FORWARD_HANDLE(clRetainProgram, cl_program)
FORWARD_HANDLE(clReleaseProgram, cl_program)
FORWARD_HANDLE(clRetainKernel, cl_kernel)
FORWARD_HANDLE(clReleaseKernel, cl_kernel)
FORWARD_HANDLE(clRetainEvent, cl_event)
FORWARD_HANDLE(clReleaseEvent, cl_event)
FORWARD_HANDLE(clReleaseMemObject, cl_mem)
FORWARD_HANDLE(clRetainCommandQueue, cl_command_queue)
FORWARD_HANDLE(clReleaseCommandQueue, cl_command_queue)
FORWARD_HANDLE(clFlush, cl_command_queue)

FORWARD_INFO(clGetPlatformInfo, cl_platform_id)
FORWARD_INFO(clGetDeviceInfo, cl_device_id)
FORWARD_INFO(clGetCommandQueueInfo, cl_command_queue)
FORWARD_INFO(clGetMemObjectInfo, cl_mem)
FORWARD_INFO(clGetImageInfo, cl_mem)
FORWARD_INFO(clGetSamplerInfo, cl_sampler)
FORWARD_INFO(clGetProgramInfo, cl_program)
FORWARD_INFO(clGetKernelInfo, cl_kernel)
FORWARD_INFO(clGetEventInfo, cl_event)
FORWARD_INFO(clGetEventProfilingInfo, cl_event)
FORWARD_PART_INFO(clGetProgramBuildInfo, cl_program, cl_device_id)
FORWARD_PART_INFO(clGetKernelWorkGroupInfo, cl_kernel, cl_device_id)
FORWARD_PART_INFO(clGetKernelArgInfo, cl_kernel, cl_uint)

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
FORWARD(cl_int, clCompileProgram,
        (cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
         cl_uint header_count, const cl_program *headers, const char **names,
         void (CL_CALLBACK *notify)(cl_program, void *), void *data),
        (program, count, devices, options, header_count, headers, names, notify, data))
FORWARD(cl_kernel, clCreateKernel,
        (cl_program program, const char *name, cl_int *code),
        (program, name, code))
FORWARD(cl_int, clCreateKernelsInProgram,
        (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count),
        (program, room, kernels, count))
FORWARD(cl_int, clSetKernelArg,
        (cl_kernel kernel, cl_uint index, size_t size, const void *value),
        (kernel, index, size, value))
FORWARD(cl_mem, clCreateBuffer,
        (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code),
        (context, flags, size, host, code))
FORWARD(cl_int, clWaitForEvents,
        (cl_uint count, const cl_event *events),
        (count, events))
FORWARD(cl_int, clSetEventCallback,
        (cl_event event, cl_int status, void (CL_CALLBACK *notify)(cl_event, cl_int, void *),
         void *data),
        (event, status, notify, data))
FORWARD(cl_int, clEnqueueMarkerWithWaitList,
        (cl_command_queue queue, WAIT_PARAMETERS),
        (queue, WAITS))
FORWARD(cl_int, clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
         const size_t *global, const size_t *local, WAIT_PARAMETERS),
        (queue, kernel, dims, offset, global, local, WAITS))
FORWARD(cl_int, clEnqueueReadBuffer,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
         void *bytes, WAIT_PARAMETERS),
        (queue, buffer, blocking, offset, size, bytes, WAITS))
FORWARD(cl_int, clEnqueueReadImage,
        (cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin,
         const size_t *region, size_t row_pitch, size_t slice_pitch, void *bytes, WAIT_PARAMETERS),
        (queue, image, blocking, origin, region, row_pitch, slice_pitch, bytes, WAITS))
FORWARD(cl_int, clEnqueueCopyBuffer,
        (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
         size_t size, WAIT_PARAMETERS),
        (queue, from, to, from_offset, to_offset, size, WAITS))
FORWARD(cl_int, clEnqueueCopyImageToBuffer,
        (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *origin,
         const size_t *region, size_t to_offset, WAIT_PARAMETERS),
        (queue, from, to, origin, region, to_offset, WAITS))
/* clang-format on */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
