#include "layer/intercept/snapshot.h"

#include "layer/intercept/driver.h"
#include "layer/intercept/events.h"
#include "layer/intercept/queues.h"
#include "layer/intercept/settings.h"
#include "records/base/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* How long another thread gets to complete a user event that a launch waits for. */
#define USER_EVENT_TIMEOUT_NS CLR_NS_PER_S

static bool could_start_soon(const clr_enqueue_call *call)
{
    cl_event marker = NULL;
    if (clr_driver.clEnqueueMarkerWithWaitList(call->queue, call->wait_count, call->waits, &marker))
        return false;
    clr_driver.clFlush(call->queue);
    cl_int status = CL_QUEUED;
    int64_t deadline_ns = clr_now_ns() + USER_EVENT_TIMEOUT_NS;
    while (!clr_driver.clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                                      &status, NULL) &&
           status > CL_COMPLETE && clr_user_events_pending() && clr_now_ns() < deadline_ns)
        nanosleep(&(struct timespec){.tv_nsec = CLR_NS_PER_MS}, NULL);
    clr_driver.clReleaseEvent(marker);
    return status == CL_COMPLETE;
}

const char *clr_snapshot_deadlock_reason(const clr_enqueue_call *call)
{
    if (clr_in_event_callback())
        return "it is launched from an event callback, so its inputs could not be read first";
    if (clr_user_events_pending() && could_start_soon(call))
        return NULL;
    if (clr_user_events_pending())
        return "it waits for a user event, so its inputs could not be read first";
    /* The launch may wait for another queue, which the application need not have flushed yet. */
    clr_queues_flush();
    return NULL;
}

/* For memory made with CL_MEM_HOST_NO_ACCESS or CL_MEM_HOST_WRITE_ONLY. */
static cl_int read_through_copy(const clr_enqueue_call *after, const clr_captured_arg *arg,
                                void *bytes)
{
    const size_t origin[3] = {0}, *region = arg->region;
    cl_context context = NULL;
    cl_int code =
        clr_driver.clGetMemObjectInfo(arg->memory, CL_MEM_CONTEXT, sizeof context, &context, NULL);
    cl_mem copy =
        code ? NULL
             : clr_driver.clCreateBuffer(context, CL_MEM_READ_WRITE, arg->bytes, NULL, &code);
    if (!copy)
        return code;
    cl_event copied = NULL;
    /* PoCL 3.1 crashes in a copy from an image1d_buffer, so the buffer behind it is copied. */
    cl_mem buffer = arg->kind == CLR_ARG_IMAGE ? NULL : arg->memory;
    if (arg->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
        clr_driver.clGetImageInfo(arg->memory, CL_IMAGE_BUFFER, sizeof(cl_mem), &buffer, NULL);
    if (!buffer)
        code =
            clr_driver.clEnqueueCopyImageToBuffer(after->queue, arg->memory, copy, origin, region,
                                                  0, after->wait_count, after->waits, &copied);
    else
        code = clr_driver.clEnqueueCopyBuffer(after->queue, buffer, copy, arg->offset_bytes, 0,
                                              arg->bytes, after->wait_count, after->waits, &copied);
    if (code == CL_SUCCESS) {
        code = clr_driver.clEnqueueReadBuffer(after->queue, copy, CL_TRUE, 0, arg->bytes, bytes, 1,
                                              &copied, NULL);
        clr_driver.clReleaseEvent(copied);
    }
    clr_driver.clReleaseMemObject(copy);
    return code;
}

/* Reads on the queue of `after`, once the events that it lists have completed. */
static clrec_status read_arg(const clr_enqueue_call *after, const clr_captured_arg *arg,
                             void **bytes, clrec_error *error)
{
    const size_t origin[3] = {0}, *region = arg->region;
    *bytes = malloc(arg->bytes);
    if (!*bytes)
        return clr_fail_memory(error);
    cl_mem_flags flags = 0;
    cl_int code =
        clr_driver.clGetMemObjectInfo(arg->memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (code != CL_SUCCESS || flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
        code = read_through_copy(after, arg, *bytes);
    else if (arg->kind == CLR_ARG_IMAGE)
        code = clr_driver.clEnqueueReadImage(after->queue, arg->memory, CL_TRUE, origin, region, 0,
                                             0, *bytes, after->wait_count, after->waits, NULL);
    else
        code = clr_driver.clEnqueueReadBuffer(after->queue, arg->memory, CL_TRUE, arg->offset_bytes,
                                              arg->bytes, *bytes, after->wait_count, after->waits,
                                              NULL);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "reading the argument '%s'", arg->name ? arg->name : "?");
    return CLREC_OK;
}

clrec_status clr_snapshot_before(clr_captured_launch *launch, clrec_error *error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < launch->count; i++)
        total += clr_captured_arg_has_data(&launch->args[i]) ? launch->args[i].bytes : 0;
    if (total > clr_layer.capture_state->max_bytes)
        return clr_fail(error, CLREC_FAILED,
                        "its %" PRIu64 " bytes of data pass the cap of %" PRIu64
                        "; raise --max-bytes",
                        total, clr_layer.capture_state->max_bytes);
    for (size_t i = 0; i < launch->count; i++)
        if (clr_captured_arg_has_data(&launch->args[i]))
            CLR_TRY(read_arg(launch->call, &launch->args[i], &launch->args[i].before, error));
    return CLREC_OK;
}

clrec_status clr_snapshot_after(clr_captured_launch *launch, cl_event done, clrec_error *error)
{
    cl_int code = clr_driver.clWaitForEvents(1, &done);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "the launch failed");
    const clr_enqueue_call after = {.queue = launch->call->queue, .wait_count = 1, .waits = &done};
    for (size_t i = 0; i < launch->count; i++)
        if (clr_captured_arg_has_data(&launch->args[i]))
            CLR_TRY(read_arg(&after, &launch->args[i], &launch->args[i].after, error));
    return CLREC_OK;
}

uint32_t clr_snapshot_variety(const clr_captured_launch *launch, bool *is_full)
{
    /* One number of any type repeats after this many bytes. */
    const size_t period = 8;
    uint32_t varied = 0;
    bool any_changed = false, any_constant = false;
    for (size_t i = 0; i < launch->count; i++) {
        const clr_captured_arg *arg = &launch->args[i];
        if (!clr_captured_arg_has_data(arg))
            continue;
        any_changed |= memcmp(arg->before, arg->after, arg->bytes) != 0;
        if (arg->bytes <= period)
            continue;
        const char *bytes = arg->after;
        bool is_constant = memcmp(bytes, bytes + period, arg->bytes - period) == 0;
        any_constant |= is_constant;
        varied += !is_constant;
    }
    *is_full = any_changed && !any_constant;
    return 2 * varied + any_changed;
}
