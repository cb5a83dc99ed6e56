/*
 * An OpenCL layer that makes one kind of call fail for a while. It stands in front of every call
 * that the product can make, and counts each kind over all processes.
 *   OUTAGE_COUNTS   a folder, where each call adds a byte to the file with its name
 *   OUTAGE_CALL     the function that fails
 *   OUTAGE_FROM     the first call that fails, counted from 1
 *   OUTAGE_LENGTH   how many fail
 *   OUTAGE_EFFECT   an error code, "crash", or "nothing": a launch is accepted and not run
 */
#include "records/device/opencl.h"

#include <CL/cl_layer.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct _cl_icd_dispatch real, own;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static long number(const char *name)
{
    return strtol(setting(name), NULL, 10);
}

/* Counts the call, and says whether it falls in the outage. */
static bool fails(const char *call)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", setting("OUTAGE_COUNTS"), call);
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0644);
    if (fd < 0 || write(fd, "x", 1) != 1)
        abort();
    long place = (long)lseek(fd, 0, SEEK_CUR) - number("OUTAGE_FROM");
    close(fd);
    if (strcmp(call, setting("OUTAGE_CALL")) != 0 || place < 0 || place >= number("OUTAGE_LENGTH"))
        return false;
    if (strcmp(setting("OUTAGE_EFFECT"), "crash") == 0)
        abort();
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists and types */
#define STATUS(name, parameters, arguments)                                          \
    static cl_int CL_API_CALL own_##name parameters                                  \
    {                                                                                \
        return fails(#name) ? (cl_int)number("OUTAGE_EFFECT") : real.name arguments; \
    }
#define OBJECT(name, result, parameters, arguments)  \
    static result CL_API_CALL own_##name parameters  \
    {                                                \
        if (!fails(#name))                           \
            return real.name arguments;              \
        if (code)                                    \
            *code = (cl_int)number("OUTAGE_EFFECT"); \
        return NULL;                                 \
    }
#define INSTALL(name, ...) own.name = own_##name;
/* NOLINTEND(bugprone-macro-parentheses) */

CLR_EACH_OPENCL_CALL(STATUS, OBJECT)

static cl_int CL_API_CALL drop_launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims,
                                      const size_t *offset, const size_t *global,
                                      const size_t *local, CLR_EVENT_PARAMETERS)
{
    return fails("clEnqueueNDRangeKernel")
               ? real.clEnqueueMarkerWithWaitList(queue, CLR_EVENT_ARGUMENTS)
               : real.clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local,
                                             CLR_EVENT_ARGUMENTS);
}

#define EXPORTED __attribute__((visibility("default")))

EXPORTED cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    if (param_value && param_value_size >= sizeof(cl_layer_api_version))
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint known = sizeof own / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&real, target_dispatch, *num_entries_ret * sizeof(void *));
    CLR_EACH_OPENCL_CALL(INSTALL, INSTALL)
    if (strcmp(setting("OUTAGE_EFFECT"), "nothing") == 0)
        own.clEnqueueNDRangeKernel = drop_launch;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

/* Recent loaders reject a layer that lacks these two. */
EXPORTED cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                      const cl_icd_dispatch *target_dispatch,
                                                      cl_uint *num_entries_ret,
                                                      const cl_icd_dispatch **layer_dispatch_ret,
                                                      const cl_ulong *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

EXPORTED cl_int CL_API_CALL clDeinitLayer(void)
{
    return CL_SUCCESS;
}
