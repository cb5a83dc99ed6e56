#include "layer/intercept/other_loaders.h"

#include "records/base/text.h"
#include "records/device/opencl_library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>

typedef void(CL_CALLBACK *error_callback)(const char *, const void *, size_t, void *);

/* How many libraries the process had ever loaded at the last search. */
static _Atomic unsigned long long searched_at;

static int count_loads(struct dl_phdr_info *library, size_t size, void *count)
{
    (void)size;
    *(unsigned long long *)count = library->dlpi_adds;
    return 1;
}

static int list_loader(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    if (clr_is_opencl_path(library->dlpi_name))
        clr_text_append(paths, library->dlpi_name, strlen(library->dlpi_name) + 1);
    return 0;
}

static void start_loader(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return;
    void *address = dlsym(library, "clGetPlatformIDs");
    __typeof__(clGetPlatformIDs) *get_platforms;
    memcpy((void *)&get_platforms, &address, sizeof address);
    cl_uint count = 0;
    if (get_platforms)
        get_platforms(0, NULL, &count);
    dlclose(library);
}

static void start_loaders(void)
{
    unsigned long long loads = 0;
    dl_iterate_phdr(count_loads, &loads);
    if (atomic_exchange(&searched_at, loads) == loads)
        return;
    /* Listed first, since no library may be opened during the walk. */
    clr_text paths = {0};
    dl_iterate_phdr(list_loader, &paths);
    for (size_t at = 0; at < paths.size; at += strlen(paths.data + at) + 1)
        start_loader(paths.data + at);
    clr_text_free(&paths);
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties, cl_uint count,
                                             const cl_device_id *devices, error_callback notify,
                                             void *user_data, cl_int *code)
{
    start_loaders();
    return clr_driver.clCreateContext(properties, count, devices, notify, user_data, code);
}

/* This catches a library that was loaded after the context was made, or made from a type. */
static cl_mem CL_API_CALL create_buffer(cl_context context, cl_mem_flags flags, size_t size,
                                        void *host, cl_int *code)
{
    start_loaders();
    return clr_driver.clCreateBuffer(context, flags, size, host, code);
}

void clr_other_loader_hooks(cl_icd_dispatch *hooks)
{
    hooks->clCreateContext = create_context;
    hooks->clCreateBuffer = create_buffer;
}
