/*
 * An application for machines that you do not know. It is not linked with OpenCL, so it starts
 * where there is none and finds a phone's library, and it tests its kernel before it trusts it.
 *
 *     portable NAME CACHE_FOLDER
 */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <clrecords/clrecords.h>

#include <stdio.h>

/* From the file that clrecords_embed writes. */
clrec_status embedded_records_open(clrec_store **store, clrec_error *error);

/* Add the other functions that your application calls. */
#define EACH_FUNCTION(DO) \
    DO(clGetPlatformIDs)  \
    DO(clGetDeviceIDs)    \
    DO(clCreateContext) DO(clCreateCommandQueue) DO(clReleaseCommandQueue) DO(clReleaseContext)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define DECLARE(name) __typeof__(name) *name;
static struct {
    EACH_FUNCTION(DECLARE)
} cl;

static bool load_opencl(clrec_error *error)
{
    clrec_function found;
#define LOAD(name)                                               \
    if (clrec_opencl_function(#name, &found, error) != CLREC_OK) \
        return false;                                            \
    cl.name = (__typeof__(cl.name))found;
    EACH_FUNCTION(LOAD)
    return true;
}

/* The first GPU, or else the first device. */
static cl_device_id find_device(void)
{
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[16];
    cl_uint count = 0;
    cl_device_id device;
    cl.clGetPlatformIDs(16, platforms, &count);
    for (size_t t = 0; t < 2; t++)
        for (cl_uint p = 0; p < count && p < 16; p++)
            if (cl.clGetDeviceIDs(platforms[p], types[t], 1, &device, NULL) == CL_SUCCESS)
                return device;
    return NULL;
}

static clrec_status test(clrec_plan *plan, cl_command_queue queue, clrec_error *error)
{
    clrec_status status = clrec_plan_self_test(plan, queue, error);
    if (status != CLREC_WRONG_RESULT)
        return status;
    /* The plan has turned to its next choice, if it has one. */
    fprintf(stderr, "warning: %s\n", error->message);
    return clrec_plan_self_test(plan, queue, error);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "Usage: %s NAME CACHE_FOLDER\n", argv[0]);
        return 2;
    }
    clrec_error error = {CLREC_NOT_FOUND, 0, "no usable OpenCL device"};
    cl_device_id device = load_opencl(&error) ? find_device() : NULL;
    cl_context context = device ? cl.clCreateContext(NULL, 1, &device, NULL, NULL, NULL) : NULL;
    cl_command_queue queue = context ? cl.clCreateCommandQueue(context, device, 0, NULL) : NULL;
    if (!queue) {
        /* A real application would go on without the GPU. */
        fprintf(stderr, "error: %s\n", error.message);
        return 3;
    }

    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_ALLOW_SIMILAR_DEVICE;
    options.cache_path = argv[2];
    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    bool passed =
        !embedded_records_open(&store, &error) &&
        !clrec_plan_create(store, context, device, argv[1], NULL, 0, &options, &plan, &error) &&
        !test(plan, queue, &error);
    if (passed)
        printf("%s passed its self-test. %s\n", argv[1], clrec_plan_info(plan)->reason);
    else
        fprintf(stderr, "error: %s\n", error.message);

    clrec_plan_destroy(plan);
    clrec_store_close(store);
    cl.clReleaseCommandQueue(queue);
    cl.clReleaseContext(context);
    return passed ? 0 : 1;
}
