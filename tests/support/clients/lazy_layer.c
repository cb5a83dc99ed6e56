/*
 * A layer that makes a driver as lazy as the specification allows: a clEnqueueFillBuffer without a
 * wait list does not start until its queue gets a clFlush. It holds one such command at a time.
 */
#include <CL/cl_layer.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static const cl_icd_dispatch *driver;
static cl_icd_dispatch hooks;
static cl_command_queue held;
static cl_event gate;

static cl_int CL_API_CALL fill(cl_command_queue queue, cl_mem buffer, const void *pattern,
                               size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                               const cl_event *waits, cl_event *event)
{
    cl_context context = NULL;
    if (wait_count || waits || held ||
        driver->clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL))
        return CL_INVALID_OPERATION;
    held = queue;
    gate = driver->clCreateUserEvent(context, NULL);
    return driver->clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, 1, &gate,
                                       event);
}

static cl_int CL_API_CALL flush(cl_command_queue queue)
{
    if (queue == held) {
        held = NULL;
        driver->clSetUserEventStatus(gate, CL_COMPLETE);
        driver->clReleaseEvent(gate);
    }
    return driver->clFlush(queue);
}

EXPORTED cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
                                           void *param_value, size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret,
                                        const cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint ours = sizeof hooks / sizeof(void *);
    driver = target_dispatch;
    hooks.clEnqueueFillBuffer = fill;
    hooks.clFlush = flush;
    *num_entries_ret = num_entries < ours ? num_entries : ours;
    *layer_dispatch_ret = &hooks;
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
