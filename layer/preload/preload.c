/*
 * A way in for the layer where no loader would load it: on a phone, with CUDA's loader, or in a
 * program that brings an old one. This library is preloaded, and also found as libOpenCL.so. It
 * defines every OpenCL function, and passes each through the layer to the real library, which
 * CLRECORDS_OPENCL names. layer/runner/preload.c sets that up.
 *
 * It is in every process of the application, so it does nothing before the first OpenCL call.
 */
#include "layer/runner/capture_state.h"
#include "records/device/opencl_library.h"

#include <CL/cl_icd.h>
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static cl_icd_dispatch real, layered; /* NULL for a function that the real library lacks */
static _Thread_local bool is_starting;

static void find(void *library, const clr_icd_driver *icd, const char *name, void *entry)
{
    void *function = icd ? clr_icd_driver_find(icd, name) : dlsym(library, name);
    memcpy(entry, (const void *)&function, sizeof function);
}

static void find_real_library(void)
{
    const char *path = getenv(CLR_ENV_OPENCL);
    void *library = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
    if (!library)
        return;
    clr_icd_driver icd;
    bool is_icd = !dlsym(library, CLR_OPENCL_TELLTALE) && clr_icd_driver_open(library, &icd);
#define CALL(result, name, ...) find(library, is_icd ? &icd : NULL, #name, (void *)&real.name);
#define VOID_CALL(name, ...) CALL(void, name, __VA_ARGS__)
#include "opencl_api.inc"
#undef CALL
#undef VOID_CALL
}

/* The layer lies beside this library's file, which may have been reached through a link. */
static void *open_layer(void)
{
    Dl_info self;
    char file[PATH_MAX], path[PATH_MAX + sizeof CLR_LAYER_FILE];
    if (!dladdr(&real, &self) || !realpath(self.dli_fname, file))
        return NULL;
    *strrchr(file, '/') = '\0';
    snprintf(path, sizeof path, "%s/" CLR_LAYER_FILE, file);
    return dlopen(path, RTLD_LAZY);
}

static void add_hooks(void)
{
    __typeof__(clInitLayer) *init = NULL;
    void *layer = open_layer();
    if (layer)
        find(layer, NULL, "clInitLayer", (void *)&init);
    const cl_icd_dispatch *hooks = NULL;
    cl_uint count = 0;
    if (!init || init(sizeof real / sizeof(void *), &real, &count, &hooks) != CL_SUCCESS)
        return;
#define CALL(result, name, ...) layered.name = hooks->name ? hooks->name : real.name;
#define VOID_CALL(name, ...) CALL(void, name, __VA_ARGS__)
#include "opencl_api.inc"
#undef CALL
#undef VOID_CALL
}

/*
 * A real library with layers must start ours first. The layer keeps the first table that it is
 * given, and with ours its calls would come back to it through that library.
 */
static void start(void)
{
    is_starting = true;
    find_real_library();
    layered = real;
    cl_uint platforms = 0;
    if (real.clGetPlatformIDs) {
        real.clGetPlatformIDs(0, NULL, &platforms);
        add_hooks();
    }
    is_starting = false;
}

/* A driver that is starting may call OpenCL functions by name, and so come back here. */
static const cl_icd_dispatch *table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (is_starting)
        return &real;
    pthread_once(&once, start);
    return &layered;
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter) */
#define CALL(result, name, parameters, arguments)                                      \
    EXPORTED result CL_API_CALL name parameters                                        \
    {                                                                                  \
        const cl_icd_dispatch *next = table();                                         \
        if (!next->name)                                                               \
            return _Generic((result)0, cl_int : CL_INVALID_OPERATION, default : NULL); \
        return next->name arguments;                                                   \
    }
#define VOID_CALL(name, parameters, arguments) \
    EXPORTED void CL_API_CALL name parameters  \
    {                                          \
        const cl_icd_dispatch *next = table(); \
        if (next->name)                        \
            next->name arguments;              \
    }
/* NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter) */
#include "opencl_api.inc"
