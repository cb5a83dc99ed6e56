/* Lends the library's way of finding OpenCL to an application that is not linked with it. */
#include "clrecords/clrecords.h"
#include "records/device/opencl.h"

#include <string.h>

clrec_status clrec_opencl_function(const char *name, clrec_function *function, clrec_error *error)
{
    if (!name || !function)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "clrec_opencl_function: name and function cannot be NULL");
    *function = NULL;
    CLR_TRY(clr_opencl_open(error));
    void *found = clr_opencl_find(name);
    if (!found)
        return clr_fail(error, CLREC_NOT_FOUND, "this machine's OpenCL library has no %s", name);
    memcpy((void *)function, (const void *)&found, sizeof found);
    return CLREC_OK;
}
