#include "records/device/opencl.h"

#include "records/device/opencl_library.h"

#include <pthread.h>
#include <string.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static clr_opencl_library library;
static clrec_error failure;
static clr_opencl_table table;
static bool given;

/* C has no cast from an object pointer to a function pointer. */
static void look_up(const char *name, void *entry)
{
    void *function = clr_opencl_library_find(&library, name);
    memcpy(entry, &function, sizeof function);
}

static void fill_table(void)
{
    if (given || clr_opencl_library_open(&library, &failure) != CLREC_OK)
        return;
#define LOOK_UP(name, ...) look_up(#name, (void *)&table.name);
    CLR_EACH_OPENCL_CALL(LOOK_UP, LOOK_UP)
}

clrec_status clr_opencl_open(clrec_error *error)
{
    pthread_once(&once, fill_table);
    if (error && failure.status != CLREC_OK)
        *error = failure;
    return failure.status;
}

void *clr_opencl_find(const char *name)
{
    return clr_opencl_open(NULL) == CLREC_OK && !given ? clr_opencl_library_find(&library, name)
                                                       : NULL;
}

void clr_opencl_use(const clr_opencl_table *entries)
{
    table = *entries;
    given = true;
}

#define FORWARD_STATUS(name, parameters, arguments)                      \
    cl_int CL_API_CALL name parameters                                   \
    {                                                                    \
        pthread_once(&once, fill_table);                                 \
        return table.name ? table.name arguments : CL_INVALID_OPERATION; \
    }

#define FORWARD_OBJECT(name, result, parameters, arguments) \
    result CL_API_CALL name parameters                      \
    {                                                       \
        pthread_once(&once, fill_table);                    \
        if (table.name)                                     \
            return table.name arguments;                    \
        if (code)                                           \
            *code = CL_INVALID_OPERATION;                   \
        return NULL;                                        \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
CLR_EACH_OPENCL_CALL(FORWARD_STATUS, FORWARD_OBJECT)

void *CL_API_CALL clGetExtensionFunctionAddressForPlatform(cl_platform_id platform,
                                                           const char *name)
{
    void *(CL_API_CALL * find)(cl_platform_id, const char *);
    void *function = clr_opencl_find("clGetExtensionFunctionAddressForPlatform");
    memcpy((void *)&find, &function, sizeof function);
    return find ? find(platform, name) : NULL;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
