#include "records/device/icd_driver.h"

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

static const struct {
    const char *name;
    size_t offset;
} ENTRIES[] = {
#define CALL(result, name, ...) {#name, offsetof(cl_icd_dispatch, name)},
#define VOID_CALL(name, ...) {#name, offsetof(cl_icd_dispatch, name)},
#include "opencl_api.inc"
};

bool clr_icd_driver_open(void *library, clr_icd_driver *driver)
{
    void *(*find)(const char *);
    cl_int (*get_platform_ids)(cl_uint, cl_platform_id *, cl_uint *);
    void *address = dlsym(library, "clGetExtensionFunctionAddress");
    memcpy((void *)&find, &address, sizeof address);
    address = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    memcpy((void *)&get_platform_ids, &address, sizeof address);
    *driver = (clr_icd_driver){.get_platform_ids = address};
    cl_platform_id platform = NULL;
    cl_uint count = 0;
    if (address && get_platform_ids(1, &platform, &count) == CL_SUCCESS && count && platform)
        memcpy((void *)&driver->table, platform, sizeof driver->table);
    return driver->table != NULL;
}

void *clr_icd_driver_find(const clr_icd_driver *driver, const char *name)
{
    /* A driver need not fill in this entry, since a loader never calls it. */
    if (strcmp(name, "clGetPlatformIDs") == 0)
        return driver->get_platform_ids;
    void *function = NULL;
    for (size_t i = 0; i < sizeof ENTRIES / sizeof *ENTRIES && !function; i++)
        if (strcmp(ENTRIES[i].name, name) == 0)
            memcpy((void *)&function, (const char *)driver->table + ENTRIES[i].offset,
                   sizeof function);
    return function;
}
