#include "tuner/measure/timer.h"

#include "probe/device/timing.h"
#include "records/base/clock.h"
#include "tuner/measure/device_check.h"

#include <poll.h>

/* A long queue exhausts some drivers' memory. */
enum { MAX_QUEUED_RUNS = 16, MAX_RUNS_BEHIND = 4, BATCH_NS = 200000 };
/* The host's clock takes over after this many bad readings in a row, unless they take too long. */
enum { MIN_RETAKES = 3, MAX_RETAKES = 16, RETAKES_NS = 100000000 };
/* A sample that is this many times shorter than the last must be confirmed anew. */
enum { SUDDEN_GAIN = 4 };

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

static clrec_status add_span(const span *events, clr_reading *reading, clrec_error *error)
{
    cl_event last = events->last ? events->last : events->first;
    cl_int waited = clWaitForEvents(1, &last);
    cl_int status = status_of(last);
    if (waited != CL_SUCCESS || status < 0)
        return clr_fail_cl(error, status < 0 ? status : waited, "running the kernel");
    clr_reading_add(reading, events->first, last);
    return CLREC_OK;
}

/* The host's clock would also count what is queued before a lone run, so that is finished first. */
static clrec_status prepare_run(clr_test_buffers *buffers, bool rewind, bool alone,
                                clrec_error *error)
{
    if (rewind)
        CLR_TRY(clr_test_buffers_rewind(buffers, error));
    if (buffers->device_context->cold_cache)
        CLR_TRY(clr_flush_device_cache(buffers->device_context, error));
    if (alone)
        CLR_TRY_CL(error, clFinish, buffers->device_context->queue);
    return CLREC_OK;
}

static clrec_status run_batch(clr_test_buffers *buffers, clr_variant *variant, int64_t runs,
                              bool rewind, clr_reading *reading, clrec_error *error)
{
    span events[MAX_QUEUED_RUNS] = {{0}};
    clrec_status status = CLREC_OK;
    int64_t began_ns = 0;
    buffers->inputs_intact = false;
    for (int64_t i = 0; i < runs && status == CLREC_OK; i++) {
        status = prepare_run(buffers, rewind, variant->clock != CLR_CLOCK_DEVICE, error);
        began_ns = i ? began_ns : clr_now_ns();
        if (status == CLREC_OK)
            status = enqueue_run(buffers, variant, &events[i], error);
    }
    cl_int code = clFinish(buffers->device_context->queue);
    *reading = (clr_reading){.host_ns = clr_now_ns() - began_ns};
    if (status == CLREC_OK && code != CL_SUCCESS)
        status = clr_fail_cl(error, code, "running the kernel");
    for (int64_t i = 0; i < runs; i++) {
        if (status == CLREC_OK)
            status = add_span(&events[i], reading, error);
        release_span(&events[i]);
    }
    return status;
}

/* One run, timed by the device if the host's clock confirms its reading, and else by the host. */
static clrec_status run_alone(clr_test_buffers *buffers, clr_variant *variant, bool rewind,
                              clr_reading *reading, clrec_error *error)
{
    CLR_TRY(run_batch(buffers, variant, 1, rewind, reading, error));
    bool confirmed = clr_reading_is_confirmed(reading, buffers->device_context->queue);
    if (confirmed)
        variant->clock = CLR_CLOCK_DEVICE;
    variant->estimate_ns = confirmed ? reading->run_ns : reading->host_ns;
    return CLREC_OK;
}

static clrec_status run_observed(clr_test_buffers *buffers, clr_variant *variant,
                                 const clr_launch_observer *observer, clrec_error *error)
{
    clr_reading unused = {0};
    buffers->inputs_intact = false;
    for (size_t i = 0; i < variant->launch->step_count; i++) {
        span events = {0};
        observer->notify(observer->context, false);
        CLR_TRY(enqueue_step(buffers, variant, i, &events.first, error));
        cl_int code = clFlush(buffers->device_context->queue);
        while (code == CL_SUCCESS && status_of(events.first) > CL_RUNNING)
            poll(NULL, 0, 1);
        observer->notify(observer->context, true);
        clrec_status status = add_span(&events, &unused, error);
        release_span(&events);
        CLR_TRY(status);
    }
    return CLREC_OK;
}

clrec_status clr_run_once(clr_test_buffers *buffers, clr_variant *variant,
                          const clr_launch_observer *observer, clrec_error *error)
{
    clr_reading reading;
    variant->clock = CLR_CLOCK_UNTESTED;
    return observer ? run_observed(buffers, variant, observer, error)
                    : run_alone(buffers, variant, false, &reading, error);
}

/* Runs alone until the clocks agree. If they never do, the host's shortest time is the sample. */
static clrec_status choose_clock(clr_test_buffers *buffers, clr_variant *variant, int64_t *launches,
                                 clrec_error *error)
{
    int64_t end_ns = clr_now_ns() + RETAKES_NS;
    int64_t least_ns = INT64_MAX;
    for (int taken = 1;; taken++) {
        clr_reading reading;
        ++*launches;
        CLR_TRY(run_alone(buffers, variant, true, &reading, error));
        if (variant->clock != CLR_CLOCK_UNTESTED)
            return CLREC_OK;
        least_ns = reading.host_ns < least_ns ? reading.host_ns : least_ns;
        /* Only a reading that a busy host may have spoilt deserves many more tries. */
        bool hopeful = clr_reading_is_possible(&reading) && clr_now_ns() < end_ns;
        if (taken >= (hopeful ? MAX_RETAKES : MIN_RETAKES))
            break;
    }
    variant->clock = CLR_CLOCK_HOST;
    variant->estimate_ns = least_ns;
    return CLREC_OK;
}

clrec_status clr_run_sample(clr_test_buffers *buffers, clr_variant *variant, int64_t *launches,
                            clrec_error *error)
{
    if (variant->clock != CLR_CLOCK_DEVICE)
        return choose_clock(buffers, variant, launches, error);
    int64_t runs = BATCH_NS / variant->estimate_ns;
    int64_t max_runs = buffers->device_context->cold_cache ? 2
                       : variant->is_behind                ? MAX_RUNS_BEHIND
                                                           : MAX_QUEUED_RUNS;
    runs = runs < 1 ? 1 : runs > max_runs ? max_runs : runs;
    *launches += runs;
    clr_reading reading;
    CLR_TRY(run_batch(buffers, variant, runs, true, &reading, error));
    if (!clr_reading_is_possible(&reading) ||
        reading.run_ns / runs * SUDDEN_GAIN < variant->estimate_ns) {
        variant->clock = CLR_CLOCK_UNTESTED;
        return choose_clock(buffers, variant, launches, error);
    }
    variant->estimate_ns = reading.run_ns / runs;
    return CLREC_OK;
}

clrec_status clr_time_longest_step(clr_test_buffers *buffers, clr_variant *variant,
                                   int64_t *longest_ns, bool *by_device, clrec_error *error)
{
    *longest_ns = 0;
    *by_device = true;
    buffers->inputs_intact = false;
    CLR_TRY(prepare_run(buffers, true, true, error));
    for (size_t i = 0; i < variant->launch->step_count; i++) {
        span events = {0};
        clr_reading reading = {0};
        int64_t began_ns = clr_now_ns();
        CLR_TRY(enqueue_step(buffers, variant, i, &events.first, error));
        clrec_status status = add_span(&events, &reading, error);
        reading.host_ns = clr_now_ns() - began_ns;
        release_span(&events);
        CLR_TRY(status);
        bool confirmed = clr_reading_is_confirmed(&reading, buffers->device_context->queue);
        int64_t step_ns = confirmed ? reading.run_ns : reading.host_ns;
        *longest_ns = step_ns > *longest_ns ? step_ns : *longest_ns;
        *by_device &= confirmed;
    }
    return CLREC_OK;
}
