#include "support/driver/ptx_linker.h"

#include "support/driver/nvidia.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* From the CUDA driver API, which is loaded at run time so that building needs no toolkit. */
enum {
    CU_ATTRIBUTE_MAJOR = 75,
    CU_ATTRIBUTE_MINOR = 76,
    CU_JIT_MAX_REGISTERS = 0,
    CU_JIT_ERROR_LOG_BUFFER = 5,
    CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
    CU_JIT_OPTIMIZATION_LEVEL = 7,
    CU_JIT_TARGET = 9,
    CU_TARGET_COMPUTE_90A = 0x10000 + 90,
    CU_JIT_INPUT_PTX = 1,
    CU_ATTRIBUTE_PCI_BUS = 33
};

struct clr_cuda {
    int (*init)(unsigned);
    int (*device_count)(int *);
    int (*device_get)(int *, int);
    int (*attribute)(int *, int, int);
    int (*retain)(void **, int);
    int (*release)(int);
    int (*push)(void *);
    int (*pop)(void **);
    int (*link_create)(unsigned, int *, void **, void **);
    int (*link_add)(void *, int, void *, size_t, const char *, unsigned, int *, void **);
    int (*link_complete)(void *, void **, size_t *);
    int (*link_destroy)(void *);
    int device;
    void *context;
};

static const struct {
    const char *name;
    size_t offset;
} FUNCTIONS[] = {
    {"cuInit", offsetof(struct clr_cuda, init)},
    {"cuDeviceGetCount", offsetof(struct clr_cuda, device_count)},
    {"cuDeviceGet", offsetof(struct clr_cuda, device_get)},
    {"cuDeviceGetAttribute", offsetof(struct clr_cuda, attribute)},
    {"cuDevicePrimaryCtxRetain", offsetof(struct clr_cuda, retain)},
    {"cuDevicePrimaryCtxRelease", offsetof(struct clr_cuda, release)},
    {"cuCtxPushCurrent_v2", offsetof(struct clr_cuda, push)},
    {"cuCtxPopCurrent_v2", offsetof(struct clr_cuda, pop)},
    {"cuLinkCreate_v2", offsetof(struct clr_cuda, link_create)},
    {"cuLinkAddData_v2", offsetof(struct clr_cuda, link_add)},
    {"cuLinkComplete", offsetof(struct clr_cuda, link_complete)},
    {"cuLinkDestroy", offsetof(struct clr_cuda, link_destroy)},
};

static bool same_attribute(struct clr_cuda *cuda, int theirs, int attribute, cl_device_id ours,
                           cl_device_info query)
{
    int value = -1;
    cl_uint answer = 0;
    return cuda->attribute(&value, attribute, theirs) == 0 &&
           clGetDeviceInfo(ours, query, sizeof answer, &answer, NULL) == CL_SUCCESS &&
           value == (int)answer;
}

/* Prefers the same card. Any other of its architecture will do, since it gets the same code. */
static bool find_device(struct clr_cuda *cuda, cl_device_id device)
{
    int count = 0;
    bool found = false;
    if (cuda->init(0) != 0 || cuda->device_count(&count) != 0)
        return false;
    for (int i = 0, candidate; i < count; i++) {
        if (cuda->device_get(&candidate, i) != 0 ||
            !same_attribute(cuda, candidate, CU_ATTRIBUTE_MAJOR, device, CL_NV_MAJOR) ||
            !same_attribute(cuda, candidate, CU_ATTRIBUTE_MINOR, device, CL_NV_MINOR))
            continue;
        if (!found || same_attribute(cuda, candidate, CU_ATTRIBUTE_PCI_BUS, device, CL_NV_PCI_BUS))
            cuda->device = candidate;
        found = true;
    }
    return found;
}

clrec_status clr_ptx_linker_open(clr_assembler *assembler, cl_device_id device, clrec_error *error)
{
    if (assembler->cuda)
        return CLREC_OK;
    /* Never closed: the OpenCL driver runs on the same library. */
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return clr_fail(error, CLREC_NOT_FOUND, "libcuda.so.1 cannot be loaded");
    struct clr_cuda cuda = {0};
    for (size_t i = 0; i < CLR_COUNT(FUNCTIONS); i++)
        if (!clr_nvidia_function(library, FUNCTIONS[i].name, (char *)&cuda + FUNCTIONS[i].offset))
            return clr_fail(error, CLREC_NOT_FOUND, "libcuda.so.1 has no %s", FUNCTIONS[i].name);
    if (!find_device(&cuda, device) || cuda.retain(&cuda.context, cuda.device) != 0)
        return clr_fail(error, CLREC_NOT_FOUND, "libcuda.so.1 gives no context for this device");
    assembler->cuda = malloc(sizeof cuda);
    if (!assembler->cuda) {
        cuda.release(cuda.device);
        return clr_fail_memory(error);
    }
    *assembler->cuda = cuda;
    return CLREC_OK;
}

typedef struct jit_options {
    unsigned count;
    int names[5];
    void *values[5];
    char log[400];
} jit_options;

static void add_option(jit_options *jit, int name, uintptr_t value)
{
    jit->names[jit->count] = name;
    jit->values[jit->count++] = (void *)value;
}

static int link_ptx(struct clr_cuda *cuda, clr_text *ptx, jit_options *jit, clr_text *cubin)
{
    void *state = NULL;
    void *bytes = NULL;
    size_t size = 0;
    int code = cuda->link_create(jit->count, jit->names, jit->values, &state);
    if (code != 0)
        return code;
    code =
        cuda->link_add(state, CU_JIT_INPUT_PTX, ptx->data, ptx->size + 1, "kernel", 0, NULL, NULL);
    if (code == 0)
        code = cuda->link_complete(state, &bytes, &size);
    if (code == 0)
        clr_text_append(cubin, bytes, size);
    cuda->link_destroy(state);
    return code;
}

/* `target` is a CUjit_target, or 0 for the device's usual one. */
static clrec_status assemble(struct clr_cuda *cuda, clr_text *ptx, const char *options,
                             uintptr_t target, clr_text *cubin, clrec_error *error)
{
    jit_options jit = {0};
    clr_ptx_options asked = clr_ptx_options_of(options);
    if (asked.has_level)
        add_option(&jit, CU_JIT_OPTIMIZATION_LEVEL, asked.level);
    if (asked.max_registers)
        add_option(&jit, CU_JIT_MAX_REGISTERS, asked.max_registers);
    add_option(&jit, CU_JIT_ERROR_LOG_BUFFER, (uintptr_t)jit.log);
    add_option(&jit, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, sizeof jit.log - 1);
    if (target)
        add_option(&jit, CU_JIT_TARGET, target);
    int code = cuda->push(cuda->context);
    if (code == 0) {
        void *popped;
        code = link_ptx(cuda, ptx, &jit, cubin);
        cuda->pop(&popped);
    }
    if (code != 0)
        return clr_fail(error, CLREC_FAILED, "the driver made no cubin: CUDA error %d%s%.*s", code,
                        jit.log[0] ? ": " : "", (int)strcspn(jit.log, "\r\n"), jit.log);
    return cubin->failed ? clr_fail_memory(error) : CLREC_OK;
}

static bool is_hopper(struct clr_cuda *cuda)
{
    int major = 0, minor = 0;
    return cuda->attribute(&major, CU_ATTRIBUTE_MAJOR, cuda->device) == 0 &&
           cuda->attribute(&minor, CU_ATTRIBUTE_MINOR, cuda->device) == 0 && major == 9 && !minor;
}

clrec_status clr_ptx_linker_assemble(clr_assembler *assembler, cl_device_id device, const void *ptx,
                                     size_t size, const char *options, clr_text *cubin,
                                     clrec_error *error)
{
    /* The linker makes relocatable code, which spills where this instruction gives registers. */
    static const char register_move[] = "setmaxnreg.";
    if (memmem(ptx, size, register_move, sizeof register_move - 1))
        return clr_fail(error, CLREC_FAILED,
                        "the driver's PTX compiler is missing or refused it, and its linker "
                        "ignores setmaxnreg");
    CLR_TRY(clr_ptx_linker_open(assembler, device, error));
    struct clr_cuda *cuda = assembler->cuda;
    clr_text text = {0};
    clr_text_append(&text, ptx, strnlen(ptx, size));
    if (text.failed)
        return clr_fail_memory(error);
    clrec_status status = assemble(cuda, &text, options, 0, cubin, error);
    /* Unlike OpenCL, this linker allows local arrays above 48 KiB only when told of sm_90a. */
    if (status == CLREC_FAILED && is_hopper(cuda))
        status = assemble(cuda, &text, options, CU_TARGET_COMPUTE_90A, cubin, error);
    clr_text_free(&text);
    return status;
}

void clr_assembler_close(clr_assembler *assembler)
{
    if (assembler->cuda)
        assembler->cuda->release(assembler->cuda->device);
    free(assembler->cuda);
    assembler->cuda = NULL;
}
