/*
 * Multiplies two matrices with the `gemm` that was embedded at build time, and checks the product.
 * It reads no file and compiles nothing.
 *
 *     multiply [M N K]        the default is the first shape that was tuned
 */
#include "embedded_records.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

typedef struct matrix {
    float *values; /* row-major */
    size_t rows, columns;
    cl_mem buffer;
} matrix;

typedef struct application {
    cl_context context;
    cl_command_queue queue;
    clrec_plan *plan;
    matrix a, b, c;
} application;

static bool fail(const char *why)
{
    fprintf(stderr, "error: %s\n", why);
    return false;
}

static bool try_device(application *app, clrec_store *store, cl_device_id device,
                       const clrec_dim *shape, size_t dim_count)
{
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_NO_COMPILE;
    clrec_error error;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (!context)
        return false;
    if (clrec_plan_create(store, context, device, "gemm", shape, dim_count, &options, &app->plan,
                          &error) != CLREC_OK) {
        fprintf(stderr, "Skipping a device: %s\n", error.message);
        clReleaseContext(context);
        return false;
    }
    app->context = context;
    app->queue = clCreateCommandQueue(context, device, 0, NULL);
    return true;
}

/* Takes the first device that the embedded records serve, GPUs before the others. */
static bool load(application *app, const clrec_dim *shape, size_t dim_count)
{
    clrec_store *store;
    clrec_error error;
    if (embedded_records_open(&store, &error) != CLREC_OK)
        return fail(error.message);
    const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                    CL_DEVICE_TYPE_CPU};
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    bool found = false;
    for (size_t t = 0; t < sizeof types / sizeof types[0]; t++)
        for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS; p++) {
            cl_device_id devices[MOST_DEVICES];
            cl_uint count = 0;
            clGetDeviceIDs(platforms[p], types[t], MOST_DEVICES, devices, &count);
            for (cl_uint d = 0; !found && d < count && d < MOST_DEVICES; d++)
                found = try_device(app, store, devices[d], shape, dim_count);
        }
    clrec_store_close(store);
    if (!found)
        return fail("no OpenCL device here has an embedded gemm for this shape");
    return app->queue || fail("cannot make a command queue");
}

/* The values are small whole numbers, so the product is exact in any order of summation. */
static bool add_matrix(application *app, matrix *m, const char *name, size_t rows, size_t columns)
{
    *m = (matrix){calloc(rows * columns, sizeof(float)), rows, columns, NULL};
    if (!m->values)
        return fail("out of memory");
    uint32_t random = (uint32_t)name[0];
    for (size_t i = 0; i < rows * columns; i++) {
        random = random * 1664525 + 1013904223;
        m->values[i] = (float)(random >> 29) - 4;
    }
    m->buffer = clCreateBuffer(app->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                               rows * columns * sizeof(float), m->values, NULL);
    if (!m->buffer)
        return fail("the device has no room for the matrices");
    clrec_error error;
    return clrec_plan_set_mem(app->plan, name, m->buffer, &error) == CLREC_OK ||
           fail(error.message);
}

static size_t dimension(const application *app, const char *name)
{
    const clrec_variable *variable = clrec_plan_find_variable(app->plan, name);
    return variable ? (size_t)variable->integer : 1;
}

static bool multiply(application *app)
{
    size_t m = dimension(app, "m"), n = dimension(app, "n"), k = dimension(app, "k");
    if (!add_matrix(app, &app->a, "a", m, k) || !add_matrix(app, &app->b, "b", k, n) ||
        !add_matrix(app, &app->c, "c", m, n))
        return false;
    /* The plan supplies the sizes, the temps and any further steps. */
    clrec_error error;
    if (clrec_plan_enqueue(app->plan, app->queue, 0, NULL, NULL, &error) != CLREC_OK)
        return fail(error.message);
    return clEnqueueReadBuffer(app->queue, app->c.buffer, CL_TRUE, 0, m * n * sizeof(float),
                               app->c.values, 0, NULL, NULL) == CL_SUCCESS ||
           fail("the launch failed on the device");
}

static double row_times(const matrix *m, size_t row, const double *vector)
{
    double sum = 0;
    for (size_t j = 0; j < m->columns; j++)
        sum += m->values[row * m->columns + j] * vector[j];
    return sum;
}

/* Freivalds' check: C x = A (B x) involves every element of C, yet takes quadratic time. */
static bool check(const application *app)
{
    double *x = calloc(app->b.columns + app->b.rows, sizeof *x);
    if (!x)
        return fail("out of memory");
    double *bx = x + app->b.columns;
    for (size_t j = 0; j < app->b.columns; j++)
        x[j] = (double)(1 + j * 7919 % 1021);
    for (size_t i = 0; i < app->b.rows; i++)
        bx[i] = row_times(&app->b, i, x);
    bool right = true;
    for (size_t i = 0; right && i < app->c.rows; i++)
        right = row_times(&app->c, i, x) == row_times(&app->a, i, bx);
    free(x);
    return right || fail("the product is wrong");
}

static void report(const application *app)
{
    const clrec_info *info = clrec_plan_info(app->plan);
    printf("gemm %zu x %zu x %zu: correct, from a %s\n%s\nParameters:", app->c.rows, app->c.columns,
           app->a.columns, clrec_origin_name(info->origin), info->reason);
    const clrec_variable *param;
    for (size_t i = 0; (param = clrec_plan_param(app->plan, i)); i++)
        printf(" %s=%s", param->name, param->text);
    putchar('\n');
}

static void release(application *app)
{
    clrec_plan_destroy(app->plan);
    matrix *matrices[] = {&app->a, &app->b, &app->c};
    for (size_t i = 0; i < 3; i++) {
        if (matrices[i]->buffer)
            clReleaseMemObject(matrices[i]->buffer);
        free(matrices[i]->values);
    }
    if (app->queue)
        clReleaseCommandQueue(app->queue);
    if (app->context)
        clReleaseContext(app->context);
}

int main(int argc, char **argv)
{
    clrec_dim shape[] = {{"m", 0}, {"n", 0}, {"k", 0}};
    bool valid = argc == 1 || argc == 4;
    for (int i = 1; valid && i < argc; i++) {
        char *end;
        shape[i - 1].value = strtoll(argv[i], &end, 10);
        valid = !*end && shape[i - 1].value > 0;
    }
    if (!valid) {
        fprintf(stderr, "Usage: %s [M N K]\n", argv[0]);
        return 2;
    }
    application app = {0};
    bool done = load(&app, shape, (size_t)argc - 1) && multiply(&app) && check(&app);
    if (done)
        report(&app);
    release(&app);
    return done ? 0 : 1;
}
