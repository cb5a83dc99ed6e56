/*
 * Reads a launch's time from its events, and compares it with the host's clock. The tuner's timer
 * and the probe's benchmarks both use it, because drivers' timers can be missing, stuck or wrong.
 * No caller may use a device time that has not passed these tests.
 */
#ifndef CLR_PROBE_DEVICE_TIMING_H
#define CLR_PROBE_DEVICE_TIMING_H

#include "records/base/error.h"

#include <CL/cl.h>
#include <stdbool.h>
#include <stdint.h>

/* What both clocks say of some launches. Start from a zeroed struct. */
typedef struct clr_reading {
    int64_t host_ns;  /* set by the caller: from the first enqueue until all had ended */
    int64_t wait_ns;  /* by the device: from queued to started */
    int64_t run_ns;   /* by the device: from started to ended */
    bool has_no_time; /* an event carried no times, or made-up ones */
    bool is_garbled;  /* a launch did not end after it began */
} clr_reading;

/* An in-order queue, with profiling if the driver has it. */
CLR_CHECKED clrec_status clr_timing_queue_create(cl_context context, cl_device_id device,
                                                 cl_command_queue *queue, clrec_error *error);

/* Adds the span from the start of `first` to the end of `last`. Both must be complete. */
void clr_reading_add(clr_reading *reading, cl_event first, cl_event last);

/* Whether the device gave a time, and no longer a one than the host waited. */
bool clr_reading_is_possible(const clr_reading *reading);

/*
 * For one span on an idle queue: whether it is possible, and not far shorter than the host waited.
 * A host that is busy can fail a true reading. This may enqueue markers to learn the queue's delay.
 */
bool clr_reading_is_confirmed(const clr_reading *reading, cl_command_queue queue);

#endif
