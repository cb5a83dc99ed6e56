#include "tuner/measure/timer.h"

#include "records/base/clock.h"
#include "tuner/measure/device_check.h"

#include <poll.h>

/* A long queue exhausts some drivers' memory. */
enum { MAX_QUEUED_RUNS = 16, BATCH_NS = 200000 };

/* The events of a run's first and last step; `last` is NULL if they are one. */
typedef struct span {
    cl_event first, last;
} span;

static void release_span(span *events)
{
    if (events->first)
        clReleaseEvent(events->first);
    if (events->last)
        clReleaseEvent(events->last);
}

static clrec_status enqueue_step(clr_test_buffers *buffers, clr_variant *variant, size_t index,
                                 cl_event *event, clrec_error *error)
{
    const clr_launch_step *step = &variant->launch->steps[index];
    cl_int code =
        clEnqueueNDRangeKernel(buffers->device_context->queue, variant->kernels[index],
                               step->step->dims, step->has_offset ? step->offset : NULL,
                               step->global, step->has_local ? step->local : NULL, 0, NULL, event);
    if (code == CL_SUCCESS)
        return CLREC_OK;
    variant->cause = CLR_CAUSE_LAUNCH_REFUSED;
    return clr_fail_cl(error, code, "launching '%s'", step->step->kernel);
}

static clrec_status enqueue_run(clr_test_buffers *buffers, clr_variant *variant, span *events,
                                clrec_error *error)
{
    size_t count = variant->launch->step_count;
    for (size_t i = 0; i < count; i++) {
        cl_event *event = i == 0 ? &events->first : i + 1 == count ? &events->last : NULL;
        CLR_TRY(enqueue_step(buffers, variant, i, event, error));
    }
    return CLREC_OK;
}

static cl_int status_of(cl_event event)
{
    cl_int status = CL_COMPLETE;
    cl_int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return code == CL_SUCCESS ? status : code;
}

/* Waits for the span, and adds its length unless the host's clock is in use. */
static clrec_status add_span(clr_device_context *device_context, const span *events,
                             int64_t *total_ns, clrec_error *error)
{
    cl_event last = events->last ? events->last : events->first;
    cl_int waited = clWaitForEvents(1, &last);
    cl_int status = status_of(last);
    if (waited != CL_SUCCESS || status < 0)
        return clr_fail_cl(error, status < 0 ? status : waited, "running the kernel");
    cl_ulong start = 0;
    cl_ulong end = 0;
    CLR_TRY_CL(error, clGetEventProfilingInfo, events->first, CL_PROFILING_COMMAND_START,
               sizeof start, &start, NULL);
    CLR_TRY_CL(error, clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_END, sizeof end, &end,
               NULL);
    device_context->host_clock |= !clr_event_time_is_real(end);
    if (device_context->host_clock)
        return CLREC_OK;
    if (end < start || end - start > INT64_MAX / (2 * MAX_QUEUED_RUNS))
        return clr_fail(error, CLREC_FAILED, "the driver's timer gave an impossible time");
    *total_ns += (int64_t)(end - start);
    return CLREC_OK;
}

/* The host's clock would also count what is queued before a run, so that is finished first. */
static clrec_status prepare_run(clr_test_buffers *buffers, bool rewind, clrec_error *error)
{
    if (rewind)
        CLR_TRY(clr_test_buffers_rewind(buffers, error));
    if (buffers->device_context->cold_cache)
        CLR_TRY(clr_flush_device_cache(buffers->device_context, error));
    if (buffers->device_context->host_clock)
        CLR_TRY_CL(error, clFinish, buffers->device_context->queue);
    return CLREC_OK;
}

static clrec_status run_batch(clr_test_buffers *buffers, clr_variant *variant, int64_t runs,
                              bool rewind, clrec_error *error)
{
    span events[MAX_QUEUED_RUNS] = {{0}};
    clrec_status status = CLREC_OK;
    int64_t total_ns = 0;
    int64_t began_ns = 0;
    buffers->inputs_intact = false;
    for (int64_t i = 0; i < runs && status == CLREC_OK; i++) {
        status = prepare_run(buffers, rewind, error);
        began_ns = i ? began_ns : clr_now_ns();
        if (status == CLREC_OK)
            status = enqueue_run(buffers, variant, &events[i], error);
    }
    cl_int code = clFinish(buffers->device_context->queue);
    int64_t wall_ns = clr_now_ns() - began_ns;
    if (status == CLREC_OK && code != CL_SUCCESS)
        status = clr_fail_cl(error, code, "running the kernel");
    for (int64_t i = 0; i < runs; i++) {
        if (status == CLREC_OK)
            status = add_span(buffers->device_context, &events[i], &total_ns, error);
        release_span(&events[i]);
    }
    total_ns = buffers->device_context->host_clock ? wall_ns : total_ns;
    variant->estimate_ns = total_ns > runs ? total_ns / runs : 1;
    return status;
}

static clrec_status run_observed(clr_test_buffers *buffers, clr_variant *variant,
                                 const clr_launch_observer *observer, clrec_error *error)
{
    int64_t total_ns = 0;
    buffers->inputs_intact = false;
    for (size_t i = 0; i < variant->launch->step_count; i++) {
        span events = {0};
        observer->notify(observer->context, false);
        CLR_TRY(enqueue_step(buffers, variant, i, &events.first, error));
        cl_int code = clFlush(buffers->device_context->queue);
        while (code == CL_SUCCESS && status_of(events.first) > CL_RUNNING)
            poll(NULL, 0, 1);
        observer->notify(observer->context, true);
        clrec_status status = add_span(buffers->device_context, &events, &total_ns, error);
        release_span(&events);
        CLR_TRY(status);
    }
    variant->estimate_ns = total_ns ? total_ns : 1;
    return CLREC_OK;
}

clrec_status clr_run_once(clr_test_buffers *buffers, clr_variant *variant,
                          const clr_launch_observer *observer, clrec_error *error)
{
    return observer ? run_observed(buffers, variant, observer, error)
                    : run_batch(buffers, variant, 1, false, error);
}

clrec_status clr_run_sample(clr_test_buffers *buffers, clr_variant *variant, int64_t *launches,
                            clrec_error *error)
{
    int64_t runs = variant->estimate_ns ? BATCH_NS / variant->estimate_ns : 1;
    int64_t max_runs = buffers->device_context->host_clock   ? 1
                       : buffers->device_context->cold_cache ? 2
                                                             : MAX_QUEUED_RUNS;
    runs = runs < 1 ? 1 : runs > max_runs ? max_runs : runs;
    *launches += runs;
    return run_batch(buffers, variant, runs, true, error);
}
