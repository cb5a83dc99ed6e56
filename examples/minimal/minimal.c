/*
 * The least that an application does: open a folder of records, get a plan, give it buffers,
 * launch.
 *
 *     cc minimal.c $(pkg-config --cflags --libs clrecords) -o minimal
 *     ./minimal tuning-records gemm
 */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <clrecords/clrecords.h>

#include <stdio.h>

/* The first GPU, or else the first device. */
static cl_device_id find_device(void)
{
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device;
    clGetPlatformIDs(16, platforms, &count);
    for (size_t t = 0; t < 2; t++)
        for (cl_uint p = 0; p < count && p < 16; p++)
            if (clGetDeviceIDs(platforms[p], types[t], 1, &device, NULL) == CL_SUCCESS)
                return device;
    return NULL;
}

/* A real application has data of its own; here the plan says what buffers it needs. */
static clrec_status launch(clrec_plan *plan, cl_context context, cl_command_queue queue,
                           clrec_error *error)
{
    const clrec_arg *arg;
    for (size_t i = 0; (arg = clrec_plan_arg(plan, i)); i++) {
        if (arg->kind != CLREC_ARG_BUFFER || arg->access == CLREC_TEMP ||
            arg->access == CLREC_WEIGHT)
            continue;
        cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, arg->size_bytes, NULL, NULL);
        clrec_status status = clrec_plan_set_mem(plan, arg->name, buffer, error);
        if (buffer) {
            clEnqueueFillBuffer(queue, buffer, "", 1, 0, arg->size_bytes, 0, NULL, NULL);
            clReleaseMemObject(buffer);
        }
        if (status != CLREC_OK)
            return status;
    }
    return clrec_plan_enqueue(plan, queue, 0, NULL, NULL, error);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "Usage: %s DIR NAME\n", argv[0]);
        return 2;
    }
    cl_device_id device = find_device();
    cl_context context = device ? clCreateContext(NULL, 1, &device, NULL, NULL, NULL) : NULL;
    cl_command_queue queue = context ? clCreateCommandQueue(context, device, 0, NULL) : NULL;
    if (!queue) {
        fputs("error: no usable OpenCL device\n", stderr);
        return 3;
    }

    clrec_error error = {CLREC_OPENCL, 0, "the launch failed on the device"};
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_NO_COMPILE;
    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    bool done =
        !clrec_store_open(argv[1], &store, &error) &&
        !clrec_plan_create(store, context, device, argv[2], NULL, 0, &options, &plan, &error) &&
        !launch(plan, context, queue, &error) && clFinish(queue) == CL_SUCCESS;
    if (done)
        printf("Ran %s. %s\n", argv[2], clrec_plan_info(plan)->reason);
    else
        fprintf(stderr, "error: %s\n", error.message);

    clrec_plan_destroy(plan);
    clrec_store_close(store);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return done ? 0 : 1;
}
