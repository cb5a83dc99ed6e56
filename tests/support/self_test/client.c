/*
 * Usage: self_test_client STORE NAME FLAGS STEP...
 *
 * STORE is a folder, or a library that was compiled from an export called k.c.
 *
 * Each step prints its status, the plan's origin and any message. A step is `test`, `enqueue`,
 * `n=N` to reshape, `scale` to give examples/specs/scale.json its arguments, or `launch` to launch
 * that by hand, as it was prepared, and print its first output.
 */
#include <clrecords/clrecords.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static cl_context context;
static cl_command_queue queue;
static cl_mem buffers[2];

static clrec_status set_arguments(clrec_plan *plan, clrec_error *error)
{
    const char *names[] = {"dst", "src"};
    const float two = 2, gain = 10;
    clrec_status status = clrec_plan_set_value(plan, "gain", &gain, sizeof gain, error);
    for (size_t i = 0; i < 2 && status == CLREC_OK; i++) {
        size_t bytes = clrec_plan_find_arg(plan, names[i])->size_bytes;
        buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
        clEnqueueFillBuffer(queue, buffers[i], &two, sizeof two, 0, bytes, 0, NULL, NULL);
        status = clrec_plan_set_mem(plan, names[i], buffers[i], error);
    }
    return status == CLREC_OK ? clrec_plan_prepare(plan, error) : status;
}

static clrec_status launch_by_hand(const clrec_plan *plan, clrec_error *error)
{
    const clrec_step *step = clrec_plan_step(plan, 0);
    float first = 0;
    cl_int code = clEnqueueNDRangeKernel(queue, step->kernel, step->dims, step->offset,
                                         step->global, step->local, 0, NULL, NULL);
    clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL);
    snprintf(error->message, sizeof error->message, "%g", (double)first);
    return code == CL_SUCCESS ? CLREC_OK : CLREC_OPENCL;
}

static clrec_status take_step(clrec_plan *plan, const char *step, clrec_error *error)
{
    if (strcmp(step, "test") == 0)
        return clrec_plan_self_test(plan, queue, error);
    if (strcmp(step, "scale") == 0)
        return set_arguments(plan, error);
    if (strcmp(step, "launch") == 0)
        return launch_by_hand(plan, error);
    if (strcmp(step, "enqueue") == 0)
        return clrec_plan_enqueue(plan, queue, 0, NULL, NULL, error);
    return clrec_plan_reshape(plan, &(clrec_dim){"n", strtol(step + 2, NULL, 10)}, 1, error);
}

static clrec_status open_store(const char *path, clrec_store **store, clrec_error *error)
{
    void *library = strstr(path, ".so") ? dlopen(path, RTLD_NOW) : NULL;
    if (!library)
        return clrec_store_open(path, store, error);
    return clrec_store_open_bundle(dlsym(library, "k_bundle"),
                                   *(const size_t *)dlsym(library, "k_bundle_size"), store, error);
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    if (argc < 4 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = strtoul(argv[3], NULL, 10);
    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    clrec_error error;
    if (open_store(argv[1], &store, &error) ||
        clrec_plan_create(store, context, device, argv[2], NULL, 0, &options, &plan, &error))
        fprintf(stderr, "%s\n", error.message);
    for (int i = 4; plan && i < argc; i++) {
        error.message[0] = '\0';
        clrec_status status = take_step(plan, argv[i], &error);
        printf("%s|%s|%s\n", clrec_status_name(status),
               clrec_origin_name(clrec_plan_info(plan)->origin), error.message);
    }
    int code = plan ? 0 : 1;
    clFinish(queue);
    clrec_plan_destroy(plan);
    clrec_store_close(store);
    for (size_t i = 0; i < 2 && buffers[i]; i++)
        clReleaseMemObject(buffers[i]);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return code;
}
