/*
 * The OpenCL functions that this tree calls. Nothing here is linked with an OpenCL library, so
 * that programs start where there is none. The build includes this file ahead of every source
 * file, and it renames each function's symbol: a call to clFinish goes to clr_clFinish in opencl.c,
 * which passes it on. An application that links libclrecords.a keeps its own clFinish.
 *
 * A call to a function that is not listed fails to link. Add a row for it.
 */
#ifndef CLR_RECORDS_DEVICE_OPENCL_CALLS_H
#define CLR_RECORDS_DEVICE_OPENCL_CALLS_H

/* clang-format off */
#define CLR_EVENT_PARAMETERS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define CLR_EVENT_ARGUMENTS wait_count, wait_list, event
#define CLR_INFO_CALL(STATUS, name, type) \
    STATUS(name, (type object, cl_uint what, size_t capacity, void *value, size_t *size), \
        (object, what, capacity, value, size))

/* STATUS(name, parameters, arguments), and OBJECT(name, result, ...) for those that set *code. */
#define CLR_EACH_OPENCL_CALL(STATUS, OBJECT) \
    CLR_INFO_CALL(STATUS, clGetPlatformInfo, cl_platform_id) \
    CLR_INFO_CALL(STATUS, clGetDeviceInfo, cl_device_id) \
    CLR_INFO_CALL(STATUS, clGetContextInfo, cl_context) \
    CLR_INFO_CALL(STATUS, clGetCommandQueueInfo, cl_command_queue) \
    CLR_INFO_CALL(STATUS, clGetMemObjectInfo, cl_mem) \
    CLR_INFO_CALL(STATUS, clGetImageInfo, cl_mem) \
    CLR_INFO_CALL(STATUS, clGetProgramInfo, cl_program) \
    CLR_INFO_CALL(STATUS, clGetKernelInfo, cl_kernel) \
    CLR_INFO_CALL(STATUS, clGetEventInfo, cl_event) \
    CLR_INFO_CALL(STATUS, clGetEventProfilingInfo, cl_event) \
    STATUS(clRetainContext, (cl_context object), (object)) \
    STATUS(clRetainMemObject, (cl_mem object), (object)) \
    STATUS(clRetainProgram, (cl_program object), (object)) \
    STATUS(clReleaseContext, (cl_context object), (object)) \
    STATUS(clReleaseCommandQueue, (cl_command_queue object), (object)) \
    STATUS(clReleaseMemObject, (cl_mem object), (object)) \
    STATUS(clReleaseSampler, (cl_sampler object), (object)) \
    STATUS(clReleaseProgram, (cl_program object), (object)) \
    STATUS(clReleaseKernel, (cl_kernel object), (object)) \
    STATUS(clReleaseEvent, (cl_event object), (object)) \
    STATUS(clFlush, (cl_command_queue object), (object)) \
    STATUS(clFinish, (cl_command_queue object), (object)) \
    STATUS(clGetPlatformIDs, \
        (cl_uint capacity, cl_platform_id *platforms, cl_uint *count), \
        (capacity, platforms, count)) \
    STATUS(clGetDeviceIDs, \
        (cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id *devices, \
         cl_uint *count), \
        (platform, type, capacity, devices, count)) \
    STATUS(clGetProgramBuildInfo, \
        (cl_program program, cl_device_id device, cl_uint what, size_t capacity, void *value, \
         size_t *size), \
        (program, device, what, capacity, value, size)) \
    STATUS(clGetKernelWorkGroupInfo, \
        (cl_kernel kernel, cl_device_id device, cl_uint what, size_t capacity, void *value, \
         size_t *size), \
        (kernel, device, what, capacity, value, size)) \
    STATUS(clGetKernelArgInfo, \
        (cl_kernel kernel, cl_uint index, cl_uint what, size_t capacity, void *value, \
         size_t *size), \
        (kernel, index, what, capacity, value, size)) \
    STATUS(clGetSupportedImageFormats, \
        (cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity, \
         cl_image_format *formats, cl_uint *count), \
        (context, flags, type, capacity, formats, count)) \
    STATUS(clBuildProgram, \
        (cl_program program, cl_uint count, const cl_device_id *devices, const char *options, \
         clr_build_callback notify, void *data), \
        (program, count, devices, options, notify, data)) \
    STATUS(clSetKernelArg, \
        (cl_kernel kernel, cl_uint index, size_t size, const void *value), \
        (kernel, index, size, value)) \
    STATUS(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events)) \
    STATUS(clEnqueueMarkerWithWaitList, \
        (cl_command_queue queue, CLR_EVENT_PARAMETERS), (queue, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueNDRangeKernel, \
        (cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset, \
         const size_t *global, const size_t *local, CLR_EVENT_PARAMETERS), \
        (queue, kernel, dims, offset, global, local, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueReadBuffer, \
        (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, \
         void *data, CLR_EVENT_PARAMETERS), \
        (queue, buffer, blocking, offset, size, data, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueWriteBuffer, \
        (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, \
         const void *data, CLR_EVENT_PARAMETERS), \
        (queue, buffer, blocking, offset, size, data, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueFillBuffer, \
        (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, \
         size_t offset, size_t size, CLR_EVENT_PARAMETERS), \
        (queue, buffer, pattern, pattern_size, offset, size, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueCopyBuffer, \
        (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, \
         size_t size, CLR_EVENT_PARAMETERS), \
        (queue, from, to, from_offset, to_offset, size, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueCopyBufferToImage, \
        (cl_command_queue queue, cl_mem from, cl_mem to, size_t offset, const size_t *origin, \
         const size_t *region, CLR_EVENT_PARAMETERS), \
        (queue, from, to, offset, origin, region, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueCopyImageToBuffer, \
        (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *origin, \
         const size_t *region, size_t offset, CLR_EVENT_PARAMETERS), \
        (queue, from, to, origin, region, offset, CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueReadImage, \
        (cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin, \
         const size_t *region, size_t row_pitch, size_t slice_pitch, void *data, \
         CLR_EVENT_PARAMETERS), \
        (queue, image, blocking, origin, region, row_pitch, slice_pitch, data, \
         CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueWriteImage, \
        (cl_command_queue queue, cl_mem image, cl_bool blocking, const size_t *origin, \
         const size_t *region, size_t row_pitch, size_t slice_pitch, const void *data, \
         CLR_EVENT_PARAMETERS), \
        (queue, image, blocking, origin, region, row_pitch, slice_pitch, data, \
         CLR_EVENT_ARGUMENTS)) \
    STATUS(clEnqueueUnmapMemObject, \
        (cl_command_queue queue, cl_mem memory, void *mapped, CLR_EVENT_PARAMETERS), \
        (queue, memory, mapped, CLR_EVENT_ARGUMENTS)) \
    OBJECT(clEnqueueMapBuffer, void *, \
        (cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, \
         size_t offset, size_t size, CLR_EVENT_PARAMETERS, cl_int *code), \
        (queue, buffer, blocking, flags, offset, size, CLR_EVENT_ARGUMENTS, code)) \
    OBJECT(clCreateContextFromType, cl_context, \
        (const cl_context_properties *properties, cl_device_type type, \
         clr_context_callback notify, void *data, cl_int *code), \
        (properties, type, notify, data, code)) \
    OBJECT(clCreateContext, cl_context, \
        (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices, \
         clr_context_callback notify, void *data, cl_int *code), \
        (properties, count, devices, notify, data, code)) \
    OBJECT(clCreateCommandQueue, cl_command_queue, \
        (cl_context context, cl_device_id device, cl_command_queue_properties properties, \
         cl_int *code), \
        (context, device, properties, code)) \
    OBJECT(clCreateBuffer, cl_mem, \
        (cl_context context, cl_mem_flags flags, size_t size, void *data, cl_int *code), \
        (context, flags, size, data, code)) \
    OBJECT(clCreateSubBuffer, cl_mem, \
        (cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void *region, \
         cl_int *code), \
        (buffer, flags, type, region, code)) \
    OBJECT(clCreateImage, cl_mem, \
        (cl_context context, cl_mem_flags flags, const cl_image_format *format, \
         const cl_image_desc *image, void *data, cl_int *code), \
        (context, flags, format, image, data, code)) \
    OBJECT(clCreateSampler, cl_sampler, \
        (cl_context context, cl_bool normalized, cl_addressing_mode addressing, \
         cl_filter_mode filter, cl_int *code), \
        (context, normalized, addressing, filter, code)) \
    OBJECT(clCreateProgramWithSource, cl_program, \
        (cl_context context, cl_uint count, const char **strings, const size_t *lengths, \
         cl_int *code), \
        (context, count, strings, lengths, code)) \
    OBJECT(clCreateProgramWithBinary, cl_program, \
        (cl_context context, cl_uint count, const cl_device_id *devices, const size_t *sizes, \
         const unsigned char **binaries, cl_int *statuses, cl_int *code), \
        (context, count, devices, sizes, binaries, statuses, code)) \
    OBJECT(clCreateKernel, cl_kernel, \
        (cl_program program, const char *name, cl_int *code), \
        (program, name, code))
/* clang-format on */

#define CLR_PRAGMA(text) _Pragma(#text)
#define CLR_RENAME_CALL(name, ...) CLR_PRAGMA(redefine_extname name clr_##name)
CLR_EACH_OPENCL_CALL(CLR_RENAME_CALL, CLR_RENAME_CALL)
CLR_RENAME_CALL(clGetExtensionFunctionAddressForPlatform, )

#endif
