/* Runs ramp from an embedded store at each ROWS COLS of its arguments, and prints the KIND. */
#define CL_TARGET_OPENCL_VERSION 120
#include <clrecords/clrecords.h>

#include <stdio.h>
#include <stdlib.h>

/* Defined in the C file that the test exports. */
extern const unsigned char ramp_bundle[];
extern const size_t ramp_bundle_size;

enum { MAX_ELEMENTS = 1 << 16 };

static clrec_error error;
static int src[MAX_ELEMENTS], dst[MAX_ELEMENTS];

static void must(int status)
{
    if (status) {
        fprintf(stderr, "%d: %s\n", status, error.message);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    must(clGetPlatformIDs(1, &platform, NULL));
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    for (int i = 0; i < MAX_ELEMENTS; i++)
        src[i] = 7 * i;
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof src, src, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof dst, NULL, NULL);

    clrec_store *store;
    clrec_plan *plan;
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_NO_COMPILE;
    must(clrec_store_open_bundle(ramp_bundle, ramp_bundle_size, &store, &error));
    must(clrec_plan_create(store, context, device, "ramp", NULL, 0, &options, &plan, &error));
    for (int at = 1; at + 1 < argc; at += 2) {
        const clrec_dim shape[] = {{"rows", strtol(argv[at], NULL, 10)},
                                   {"cols", strtol(argv[at + 1], NULL, 10)}};
        must(clrec_plan_reshape(plan, shape, 2, &error));
        must(clrec_plan_set_mem(plan, "src", in, &error));
        must(clrec_plan_set_mem(plan, "dst", out, &error));
        must(clrec_plan_enqueue(plan, queue, 0, NULL, NULL, &error));
        must(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof dst, dst, 0, NULL, NULL));
        for (int64_t i = 0; i < shape[0].value * shape[1].value; i++)
            must(dst[i] != src[i] + i % shape[1].value);
        printf("%s\n", clrec_plan_find_variable(plan, "KIND")->text);
    }
    clrec_plan_destroy(plan);
    clrec_store_close(store);
    return 0;
}
