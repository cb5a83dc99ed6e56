/*
 * Builds FILE with OPTIONS, prints all that the program object and its kernel `fill` tell, runs
 * the kernel and exits without releasing it. Usage: client_program FILE OPTIONS [OPTIONS...]
 * With CLIENT_SERVES set, it goes on as a server that is killed after what seems a minute.
 */
#include <CL/cl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call) check(call, #call)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static char text[1 << 16];
static atomic_int skipped_s;

typedef struct notice {
    cl_program program;
    cl_build_status status;
    atomic_int calls;
} notice;

/* Takes the place of the C library's, for the layer too. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = (int)syscall(SYS_clock_gettime, clock, now);
    now->tv_sec += clock == CLOCK_MONOTONIC ? skipped_s : 0;
    return result;
}

static void check(cl_int code, const char *call)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "%s gave %d\n", call, code);
        exit(1);
    }
}

static void CL_CALLBACK on_built(cl_program program, void *data)
{
    notice *seen = data;
    seen->program = program;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof seen->status,
                          &seen->status, NULL);
    seen->calls++;
}

static void open_device(void)
{
    cl_platform_id platform = NULL;
    cl_int code = CL_SUCCESS;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    CHECK(code);
    queue = clCreateCommandQueue(context, device, 0, &code);
    CHECK(code);
    cl_command_queue_properties properties = 0;
    CHECK(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    printf("queue properties: %d\n", (int)properties);
}

/* In two pieces, the first of them without a NUL. */
static cl_program create(const char *path)
{
    FILE *file = fopen(path, "r");
    CHECK(file ? CL_SUCCESS : CL_INVALID_VALUE);
    size_t size = fread(text, 1, sizeof text - 1, file);
    fclose(file);
    text[size] = '\0';
    const char *pieces[] = {text, text + size / 2};
    const size_t lengths[] = {size / 2, 0};
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context, 2, pieces, lengths, &code);
    CHECK(code);
    return program;
}

static cl_int build(cl_program program, const char *options)
{
    notice seen = {0};
    cl_int code = clBuildProgram(program, 0, NULL, options, on_built, &seen);
    while (code == CL_SUCCESS && !seen.calls)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    printf("build: %d, callbacks %d, own handle %d, status %d\n", code, seen.calls,
           seen.program == program, seen.status);
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof text, text, NULL));
    printf("log tells: %d\n", strstr(text, "told by the log") != NULL);
    return code;
}

static void describe_program(cl_program program)
{
    CHECK(clGetProgramInfo(program, CL_PROGRAM_SOURCE, sizeof text, text, NULL));
    printf("source: %s\n", text);
    CHECK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    printf("kernels: %s\n", text);
    CHECK(
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL));
    printf("options: %s\n", text);
}

static void describe_kernel(cl_kernel kernel, cl_program program)
{
    cl_program owner = NULL;
    CHECK(clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof owner, &owner, NULL));
    printf("own program: %d\n", owner == program);
    CHECK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    printf("argument: %s\n", text);
    CHECK(clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    printf("type: %s\n", text);
    printf("past the last: %d\n",
           clGetKernelArgInfo(kernel, 9, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    printf("too little room: %d\n",
           clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 1, text, NULL));
    printf("build with a kernel: %d\n", clBuildProgram(program, 0, NULL, "", NULL, NULL));
}

static void launch(cl_kernel kernel)
{
    cl_int values[4] = {0}, code = CL_SUCCESS;
    const size_t global = 4, local = 2;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, &code);
    CHECK(code);
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffer));
    printf("result: %d %d %d %d\n", values[0], values[1], values[2], values[3]);
}

static void serve(cl_program program)
{
    for (int request = 0; request < 3; request++) {
        skipped_s += 20;
        cl_int code = CL_SUCCESS;
        cl_kernel kernel = clCreateKernel(program, "fill", &code);
        CHECK(code);
        launch(kernel);
        CHECK(clReleaseKernel(kernel));
    }
    _exit(0);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3 ? CL_SUCCESS : CL_INVALID_VALUE);
    open_device();
    cl_program program = create(argv[1]);
    for (int i = 2; i < argc; i++) {
        if (build(program, argv[i]) != CL_SUCCESS)
            return 4;
        describe_program(program);
        cl_int code = CL_SUCCESS;
        cl_kernel kernel = clCreateKernel(program, "fill", &code);
        CHECK(code);
        /* The last kernel alone keeps its program alive. */
        if (i == argc - 1)
            CHECK(clReleaseProgram(program));
        describe_kernel(kernel, program);
        launch(kernel);
        if (i < argc - 1)
            CHECK(clReleaseKernel(kernel));
    }
    if (getenv("CLIENT_SERVES"))
        serve(program);
    return 0;
}
