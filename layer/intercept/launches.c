#include "layer/intercept/launches.h"

#include "layer/intercept/capture.h"
#include "layer/intercept/driver.h"
#include "layer/intercept/kernels.h"
#include "layer/intercept/pending_binary.h"
#include "layer/intercept/settings.h"
#include "layer/intercept/tuned_launch.h"

static cl_int CL_API_CALL launch(cl_command_queue queue, cl_kernel handle, cl_uint dims,
                                 const size_t *offset, const size_t *global, const size_t *local,
                                 cl_uint wait_count, const cl_event *waits, cl_event *event_ret)
{
    const clr_enqueue_call call = {queue, handle, dims, offset, global, local, wait_count, waits};
    const clr_kernel *kernel = clr_kernel_find(handle);
    clr_pending_binary *pending_binary =
        kernel && kernel->program ? kernel->program->build.pending_binary : NULL;
    if (!kernel || !global || dims < 1 || dims > 3)
        return clr_enqueue(&call, event_ret);
    cl_int code = CL_SUCCESS;
    if (clr_layer.tuned && clr_tuned_launch(&call, kernel, event_ret, &code))
        return code;
    if (!pending_binary && !clr_layer.capture_state)
        return clr_enqueue(&call, event_ret);
    cl_event event = NULL;
    code = pending_binary ? clr_enqueue(&call, &event) : clr_capture_launch(&call, kernel, &event);
    if (code != CL_SUCCESS)
        return code;
    if (pending_binary)
        clr_pending_binary_launched(pending_binary, event, kernel->name, local, dims);
    if (event_ret)
        *event_ret = event;
    else
        clr_driver.clReleaseEvent(event);
    return CL_SUCCESS;
}

static cl_int CL_API_CALL launch_task(cl_command_queue queue, cl_kernel handle, cl_uint wait_count,
                                      const cl_event *waits, cl_event *event_ret)
{
    const size_t one = 1;
    return launch(queue, handle, 1, NULL, &one, &one, wait_count, waits, event_ret);
}

void clr_launch_hooks(cl_icd_dispatch *hooks)
{
    hooks->clEnqueueNDRangeKernel = launch;
    hooks->clEnqueueTask = launch_task;
}
