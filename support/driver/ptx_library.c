#include "support/driver/ptx_library.h"

#include "support/driver/nvidia.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each returns 0 if it succeeds. */
typedef struct library {
    int (*create)(void **, size_t, const char *);
    int (*compile)(void *, int, const char *const *);
    int (*size_of)(void *, size_t *);
    int (*read)(void *, void *);
    int (*destroy)(void **);
} library;

static bool open_library(library *self)
{
    /* Never closed: the OpenCL driver runs on the same library. */
    void *handle = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW | RTLD_LOCAL);
    return handle && clr_nvidia_function(handle, "nvPTXCompilerCreate", (void *)&self->create) &&
           clr_nvidia_function(handle, "nvPTXCompilerCompile", (void *)&self->compile) &&
           clr_nvidia_function(handle, "nvPTXCompilerGetCompiledProgramSize",
                               (void *)&self->size_of) &&
           clr_nvidia_function(handle, "nvPTXCompilerGetCompiledProgram", (void *)&self->read) &&
           clr_nvidia_function(handle, "nvPTXCompilerDestroy", (void *)&self->destroy);
}

bool clr_ptx_library_exists(void)
{
    library unused;
    return open_library(&unused);
}

static bool compile(const library *self, void *compiler, cl_device_id device, const char *options)
{
    cl_uint major = 0, minor = 0;
    if (clGetDeviceInfo(device, CL_NV_MAJOR, sizeof major, &major, NULL) != CL_SUCCESS ||
        clGetDeviceInfo(device, CL_NV_MINOR, sizeof minor, &minor, NULL) != CL_SUCCESS)
        return false;
    clr_ptx_options asked = clr_ptx_options_of(options);
    char target[48], level[48], registers[48];
    /* The same chips, but only sm_90a has wgmma, and local arrays above 48 KiB. */
    snprintf(target, sizeof target, "--gpu-name=sm_%u%u%s", major, minor,
             major == 9 && !minor ? "a" : "");
    snprintf(level, sizeof level, "--opt-level=%lu", asked.level);
    snprintf(registers, sizeof registers, "--maxrregcount=%lu", asked.max_registers);
    const char *words[] = {target, level, registers};
    return self->compile(compiler, asked.max_registers ? 3 : 2, words) == 0;
}

bool clr_ptx_library_assemble(cl_device_id device, const void *ptx, size_t size,
                              const char *options, clr_text *cubin)
{
    library self;
    void *compiler = NULL;
    if (!open_library(&self) || self.create(&compiler, strnlen(ptx, size), ptx) != 0)
        return false;
    size_t cubin_size = 0;
    bool made = compile(&self, compiler, device, options) &&
                self.size_of(compiler, &cubin_size) == 0 && cubin_size;
    void *bytes = made ? malloc(cubin_size) : NULL;
    made = bytes && self.read(compiler, bytes) == 0;
    if (made)
        clr_text_append(cubin, bytes, cubin_size);
    free(bytes);
    self.destroy(&compiler);
    return made && !cubin->failed;
}
