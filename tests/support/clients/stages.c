/*
 * An application that makes its kernel in one of the ways that are not a plain build, and prints
 * what it computes. Usage: client_stages link|units|library|binary GAIN
 */
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, #call)

static cl_device_id device;
static cl_context context;

static const char HEADER[] = "int scaled(int x);\n#define OFFSET 5\n";
static const char HELPER[] = "int scaled(int x) { return GAIN * x; }\n";
static const char KERNEL[] = "#include \"parts/api.h\"\n"
                             "kernel void answer(global int *dst)\n"
                             "{ dst[get_global_id(0)] = scaled(get_global_id(0)) + OFFSET; }\n";

static void check(cl_int code, const char *call)
{
    if (code != CL_SUCCESS) {
        printf("%s gave %d\n", call, code);
        fflush(stdout);
        _Exit(4);
    }
}

static cl_program from_source(const char *first, const char *second)
{
    const char *pieces[] = {first, second};
    return clCreateProgramWithSource(context, second ? 2 : 1, pieces, NULL, NULL);
}

static cl_program compiled(const char *first, const char *second, const char *options)
{
    cl_program program = from_source(first, second), header = from_source(HEADER, NULL);
    const char *name = "parts/api.h";
    CHECK(clCompileProgram(program, 0, NULL, options, 1, &header, &name, NULL, NULL));
    CHECK(clReleaseProgram(header));
    cl_build_status status = CL_BUILD_NONE;
    CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                                NULL));
    printf("compiled: %d\n", status);
    return program;
}

/* Releases the inputs. `second` may be NULL. */
static cl_program linked(cl_program first, cl_program second, const char *options)
{
    const cl_program inputs[] = {first, second};
    cl_int code = CL_SUCCESS;
    cl_program program =
        clLinkProgram(context, 0, NULL, options, second ? 2 : 1, inputs, NULL, NULL, &code);
    CHECK(code);
    CHECK(clReleaseProgram(first));
    CHECK(second ? clReleaseProgram(second) : CL_SUCCESS);
    return program;
}

static cl_program reloaded(const char *options)
{
    cl_program first = from_source(
        HELPER, "kernel void answer(global int *dst) { dst[get_global_id(0)] = scaled(3) + 5; }");
    CHECK(clBuildProgram(first, 0, NULL, options, NULL, NULL));
    size_t size = 0;
    CHECK(clGetProgramInfo(first, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *bytes = malloc(size + 1);
    CHECK(clGetProgramInfo(first, CL_PROGRAM_BINARIES, sizeof bytes, (void *)&bytes, NULL));
    CHECK(clReleaseProgram(first));
    const unsigned char *binary = bytes;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL);
    free(bytes);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_program make(const char *how, const char *options)
{
    if (strcmp(how, "binary") == 0)
        return reloaded(options);
    if (strcmp(how, "link") == 0)
        return linked(compiled(KERNEL, HELPER, options), NULL, NULL);
    cl_program helper = compiled(HELPER, NULL, options);
    if (strcmp(how, "library") == 0)
        helper = linked(helper, NULL, "-create-library");
    return linked(compiled(KERNEL, NULL, ""), helper, NULL);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3 ? CL_SUCCESS : CL_INVALID_VALUE);
    cl_platform_id platform = NULL;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    char options[64];
    snprintf(options, sizeof options, "-DGAIN=%s", argv[2]);
    cl_program program = make(argv[1], options);
    cl_kernel kernel = clCreateKernel(program, "answer", NULL);
    cl_int values[4] = {0};
    const size_t global = 4, local = 2;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL));
    printf("result: %d\n", values[3]);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    return 0;
}
