/*
 * Preloaded, this makes a real driver hand out "PTX" as NVIDIA's does, and stands in for
 * libcuda.so.1 or, under another name, for the driver's PTX compiler. The PTX is a header and the
 * real binary in hexadecimal; the cubin is the real binary. NVIDIA_FAULT is one of: no_compile the
 * PTX compiler makes no cubin no_link       the linker makes none large_locals  one is made only if
 * the linker is told of sm_90a bad_cubin     the driver does not load it no_launch     the driver
 * loads it, and refuses its launches
 */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

static const char HEADER[] = "// a stand-in\n.target sm_90\n";
static const char BAD_CUBIN[] = "no cubin";
enum { HEADER_BYTES = sizeof HEADER - 1, CL_NV_FIRST = 0x4000, CL_NV_LAST = 0x400A, ANSWER = 9 };
enum { CL_NV_MINOR = 0x4001, CU_MINOR = 76, CU_JIT_TARGET = 9, CU_TARGET_90A = 0x1005A };

static unsigned char *cubin;
static size_t cubin_bytes;
static bool links_for_90a;
static cl_program from_cubin;

static bool has_fault(const char *fault)
{
    const char *planned = getenv("NVIDIA_FAULT");
    return planned && strcmp(planned, fault) == 0;
}

static void decode(const char *ptx)
{
    free(cubin);
    cubin_bytes = strlen(ptx + HEADER_BYTES) / 2;
    cubin = malloc(cubin_bytes + 1);
    for (size_t i = 0; cubin && i < cubin_bytes; i++) {
        const char digits[] = {ptx[HEADER_BYTES + 2 * i], ptx[HEADER_BYTES + 2 * i + 1], 0};
        cubin[i] = (unsigned char)strtoul(digits, NULL, 16);
    }
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names vary
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void *value,
                       size_t *size)
{
    bool is_nvidias = query >= CL_NV_FIRST && query <= CL_NV_LAST;
    cl_int code =
        REAL(clGetDeviceInfo)(device, is_nvidias ? CL_DEVICE_VENDOR_ID : query, room, value, size);
    if (value && query == CL_DEVICE_TYPE)
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && (is_nvidias || query == CL_DEVICE_VENDOR_ID))
        *(cl_uint *)value = query == CL_NV_MINOR ? 0 : is_nvidias ? ANSWER : 0x10DE;
    return code;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t room, void *value,
                        size_t *size)
{
    cl_int code = REAL(clGetProgramInfo)(program, query, room, value, size);
    size_t bytes = 0;
    if (code != CL_SUCCESS || !value ||
        (query != CL_PROGRAM_BINARY_SIZES && query != CL_PROGRAM_BINARIES))
        return code;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    if (query == CL_PROGRAM_BINARY_SIZES) {
        *(size_t *)value = HEADER_BYTES + 2 * bytes + 1;
        return code;
    }
    char *text = *(char **)value;
    text[HEADER_BYTES + 2 * bytes] = '\0';
    while (bytes--) {
        unsigned byte = (unsigned char)text[bytes];
        text[HEADER_BYTES + 2 * bytes] = "0123456789abcdef"[byte >> 4];
        text[HEADER_BYTES + 2 * bytes + 1] = "0123456789abcdef"[byte & 15];
    }
    memcpy(text, HEADER, HEADER_BYTES);
    return code;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *accepted, cl_int *code)
{
    if (sizes[0] == sizeof BAD_CUBIN) {
        *code = CL_INVALID_BINARY;
        return NULL;
    }
    if (memcmp(binaries[0], HEADER, HEADER_BYTES) != 0)
        return from_cubin = REAL(clCreateProgramWithBinary)(context, count, devices, sizes,
                                                            binaries, accepted, code);
    from_cubin = NULL;
    decode((const char *)binaries[0]);
    const unsigned char *real = cubin;
    return REAL(clCreateProgramWithBinary)(context, count, devices, &cubin_bytes, &real, accepted,
                                           code);
}

/* A new program may get a released one's address. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **sources,
                                     const size_t *lengths, cl_int *code)
{
    cl_program made = REAL(clCreateProgramWithSource)(context, count, sources, lengths, code);
    from_cubin = made == from_cubin ? NULL : from_cubin;
    return made;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint count, const cl_event *events, cl_event *event)
{
    cl_program program = NULL;
    REAL(clGetKernelInfo)(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    if (program == from_cubin && has_fault("no_launch"))
        return CL_OUT_OF_RESOURCES;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dims, offset, global, local, count, events,
                                        event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int cuDeviceGetCount(int *count)
{
    *count = 1;
    return 0;
}

int cuDeviceGet(int *device, int index)
{
    *device = index;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int device)
{
    *value = attribute == CU_MINOR ? 0 : ANSWER;
    return device || !attribute;
}

int cuLinkCreate_v2(unsigned count, const int *names, void *const *values)
{
    links_for_90a = false;
    for (unsigned i = 0; i < count; i++)
        links_for_90a |= names[i] == CU_JIT_TARGET && (size_t)values[i] == CU_TARGET_90A;
    return 0;
}

int cuLinkAddData_v2(void *state, int type, const char *ptx, size_t size)
{
    (void)state;
    if (type != 1 || size != strlen(ptx) + 1 || has_fault("no_link") ||
        (has_fault("large_locals") && !links_for_90a))
        return 218; /* CUDA_ERROR_INVALID_PTX */
    decode(ptx);
    return 0;
}

int cuLinkComplete(void *state, const void **bytes, size_t *size)
{
    (void)state;
    *bytes = has_fault("bad_cubin") ? (const void *)BAD_CUBIN : cubin;
    *size = has_fault("bad_cubin") ? sizeof BAD_CUBIN : cubin_bytes;
    return 0;
}

int nvPTXCompilerCreate(const char **compiler, size_t size, const char *ptx)
{
    *compiler = ptx;
    return size != strlen(ptx);
}

int nvPTXCompilerCompile(const char *compiler, int count, const char *const *options)
{
    decode(compiler);
    return !count || strcmp(options[0], "--gpu-name=sm_90a") != 0 || has_fault("no_compile");
}

int nvPTXCompilerGetCompiledProgramSize(const char *compiler, size_t *size)
{
    *size = cubin_bytes;
    return !compiler;
}

int nvPTXCompilerGetCompiledProgram(const char *compiler, void *bytes)
{
    memcpy(bytes, cubin, cubin_bytes);
    return !compiler;
}

#define SUCCEEDS(function) \
    int function(void)     \
    {                      \
        return 0;          \
    }
SUCCEEDS(cuInit)
SUCCEEDS(cuDevicePrimaryCtxRetain)
SUCCEEDS(cuDevicePrimaryCtxRelease)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuLinkDestroy)
SUCCEEDS(nvPTXCompilerDestroy)
