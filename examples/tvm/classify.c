/*
 * Runs the network that resnet18.py exported, with no TVM and no compiler. The plan uploads the
 * weights and makes the temps, so the program gives it only the image and the scores, which are
 * files of raw floats. With --compile it may build from source where the store has no binary.
 *
 *     cc classify.c $(pkg-config --cflags --libs clrecords) -o classify
 *     ./classify out image.f32 scores.f32
 */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <clrecords/clrecords.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_RUNS = 20 };

static clrec_error error;

static void require(bool holds, const char *message)
{
    if (holds)
        return;
    fprintf(stderr, "error: %s\n", message);
    exit(1);
}

static double now_ms(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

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

typedef struct tensor {
    void *host;
    size_t bytes;
    cl_mem memory;
} tensor;

static tensor give_buffer(clrec_plan *plan, cl_context context, const char *name)
{
    const clrec_arg *arg = clrec_plan_find_arg(plan, name);
    require(arg, "the network lacks an image or an output");
    tensor made = {malloc(arg->size_bytes), arg->size_bytes,
                   clCreateBuffer(context, CL_MEM_READ_WRITE, arg->size_bytes, NULL, NULL)};
    require(made.host && made.memory, "out of memory");
    require(!clrec_plan_set_mem(plan, name, made.memory, &error), error.message);
    return made;
}

static void release(tensor *unused)
{
    clReleaseMemObject(unused->memory);
    free(unused->host);
}

static void read_tensor(const char *path, tensor *into)
{
    FILE *file = fopen(path, "rb");
    require(file, "cannot open the image");
    require(fread(into->host, 1, into->bytes, file) == into->bytes && fgetc(file) == EOF,
            "the image's size is not the network's");
    fclose(file);
}

static void write_tensor(const char *path, const tensor *from)
{
    FILE *file = fopen(path, "wb");
    require(file && fwrite(from->host, 1, from->bytes, file) == from->bytes && !fclose(file),
            "cannot write the scores");
}

static void classify(clrec_plan *plan, cl_command_queue queue, const tensor *image, tensor *scores)
{
    require(!clEnqueueWriteBuffer(queue, image->memory, CL_FALSE, 0, image->bytes, image->host, 0,
                                  NULL, NULL),
            "cannot upload the image");
    require(!clrec_plan_enqueue(plan, queue, 0, NULL, NULL, &error), error.message);
    require(!clEnqueueReadBuffer(queue, scores->memory, CL_TRUE, 0, scores->bytes, scores->host, 0,
                                 NULL, NULL),
            "the network failed on the device");
}

int main(int argc, char **argv)
{
    bool may_compile = argc == 5 && strcmp(argv[4], "--compile") == 0;
    require(argc == 4 || may_compile, "usage: classify DIR IMAGE SCORES [--compile]");
    cl_device_id device = find_device();
    cl_context context = device ? clCreateContext(NULL, 1, &device, NULL, NULL, NULL) : NULL;
    cl_command_queue queue = context ? clCreateCommandQueue(context, device, 0, NULL) : NULL;
    require(queue, "no usable OpenCL device");

    double began_ms = now_ms();
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = may_compile ? 0 : CLREC_NO_COMPILE;
    clrec_store *store = NULL;
    clrec_plan *plan = NULL;
    require(!clrec_store_open(argv[1], &store, &error), error.message);
    require(
        !clrec_plan_create(store, context, device, "resnet18", NULL, 0, &options, &plan, &error),
        error.message);
    tensor image = give_buffer(plan, context, "image"),
           scores = give_buffer(plan, context, "output");
    read_tensor(argv[2], &image);
    classify(plan, queue, &image, &scores);
    double first_ms = now_ms();
    for (int run = 0; run < WARM_RUNS; run++)
        classify(plan, queue, &image, &scores);
    printf("%s: first result in %.1f ms, then %.3f ms each\n",
           clrec_plan_info(plan)->compiled ? "compiled" : "nothing compiled", first_ms - began_ms,
           (now_ms() - first_ms) / WARM_RUNS);
    write_tensor(argv[3], &scores);

    release(&image);
    release(&scores);
    clrec_plan_destroy(plan);
    clrec_store_close(store);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
