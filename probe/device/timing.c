#include "probe/device/timing.h"

#include "records/base/clock.h"

/* The clocks differ in rate and step: a timer that follows the system's tick moves in jumps. */
static const double MAX_RATE_ERROR = 1.1, MAX_STEP_NS = 50e6;
/* What the host's wait may exceed the device's times by: a multiple of the run, and a wake-up. */
static const double MAX_EXCESS_RUNS = 3, WAKE_UP_NS = 300e3;
static const cl_ulong MAX_SPAN_NS = (cl_ulong)1 << 56;
enum { ROUND_TRIPS = 3 };

clrec_status clr_timing_queue_create(cl_context context, cl_device_id device,
                                     cl_command_queue *queue, clrec_error *error)
{
    cl_int code = CL_SUCCESS;
    *queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &code);
    if (code == CL_INVALID_QUEUE_PROPERTIES || code == CL_INVALID_VALUE)
        *queue = clCreateCommandQueue(context, device, 0, &code);
    return *queue ? CLREC_OK : clr_fail_cl(error, code, "clCreateCommandQueue");
}

static bool read_moment(cl_event event, cl_profiling_info moment, cl_ulong *at_ns)
{
    return clGetEventProfilingInfo(event, moment, sizeof *at_ns, at_ns, NULL) == CL_SUCCESS;
}

void clr_reading_add(clr_reading *reading, cl_event first, cl_event last)
{
    cl_ulong queued = 0;
    cl_ulong start = 0;
    cl_ulong end = 0;
    if (!read_moment(first, CL_PROFILING_COMMAND_START, &start) ||
        !read_moment(last, CL_PROFILING_COMMAND_END, &end) || !clr_event_time_is_real(end)) {
        reading->has_no_time = true;
    } else if (end <= start || end - start > MAX_SPAN_NS) {
        reading->is_garbled = true;
    } else {
        reading->run_ns += (int64_t)(end - start);
        if (read_moment(first, CL_PROFILING_COMMAND_QUEUED, &queued) && queued < start &&
            start - queued < MAX_SPAN_NS)
            reading->wait_ns += (int64_t)(start - queued);
    }
}

bool clr_reading_is_possible(const clr_reading *reading)
{
    return !reading->has_no_time && !reading->is_garbled &&
           (double)reading->run_ns <= MAX_RATE_ERROR * (double)reading->host_ns + MAX_STEP_NS;
}

/* How long the host waits for a command that does nothing. Some drivers take milliseconds. */
static int64_t round_trip_ns(cl_command_queue queue)
{
    int64_t least_ns = INT64_MAX;
    for (int i = 0; i < ROUND_TRIPS; i++) {
        cl_event marker = NULL;
        int64_t began_ns = clr_now_ns();
        if (clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker) != CL_SUCCESS)
            return 0;
        clFinish(queue);
        int64_t took_ns = clr_now_ns() - began_ns;
        least_ns = took_ns < least_ns ? took_ns : least_ns;
        clReleaseEvent(marker);
    }
    return least_ns;
}

bool clr_reading_is_confirmed(const clr_reading *reading, cl_command_queue queue)
{
    if (!clr_reading_is_possible(reading))
        return false;
    double excess_ns = (double)(reading->host_ns - reading->wait_ns - reading->run_ns) -
                       MAX_EXCESS_RUNS * (double)reading->run_ns - WAKE_UP_NS;
    return excess_ns <= 0 || excess_ns <= 2 * (double)round_trip_ns(queue);
}
