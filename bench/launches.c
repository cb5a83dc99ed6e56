/*
 * An application that launches one small kernel many times, for bench/tuned.py. It prints the
 * nanoseconds that setting the four arguments and enqueueing take. Usage: bench_launches ROUNDS
 */
#include "records/base/clock.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 4096, BATCH = 100 };

static const char *source = "kernel void axpy(global int *z, global int *x, global int *y, int a)\n"
                            "{ size_t i = get_global_id(0); z[i] = a * x[i] + y[i]; }\n";

static void check(cl_int code)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(1);
    }
}

static int64_t time_batch(cl_command_queue queue, cl_kernel kernel, const cl_mem buffers[3])
{
    const size_t global = ITEMS, local = 1;
    const cl_int factor = 3;
    int64_t began_ns = clr_now_ns();
    for (int i = 0; i < BATCH; i++) {
        for (cl_uint arg = 0; arg < 3; arg++)
            check(clSetKernelArg(kernel, arg, sizeof(cl_mem), (const void *)&buffers[arg]));
        check(clSetKernelArg(kernel, 3, sizeof factor, &factor));
        check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    }
    int64_t spent_ns = clr_now_ns() - began_ns;
    check(clFinish(queue));
    return spent_ns;
}

int main(int argc, char **argv)
{
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int code = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "axpy", NULL);
    static cl_int numbers[ITEMS];
    cl_mem buffers[3];
    for (int b = 0; b < 3; b++) {
        for (int i = 0; i < ITEMS; i++)
            numbers[i] = i * (b + 1) + b;
        buffers[b] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    }
    /* The quickest batch is the one that the rest of the machine disturbed least. */
    int64_t least_ns = INT64_MAX;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--) {
        int64_t spent_ns = time_batch(queue, kernel, buffers);
        least_ns = spent_ns < least_ns ? spent_ns : least_ns;
    }
    printf("%.0f\n", (double)least_ns / BATCH);
    return 0;
}
