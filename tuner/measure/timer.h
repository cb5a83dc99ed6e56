/*
 * Launches a variant that is bound to test buffers, and times it. The device's timer is used once
 * the host's clock has confirmed it for that variant, and a reading that cannot be true is taken
 * again. While the timer is missing or wrong, the host's clock stands in. A sample is the mean of
 * up to 16 launches. Callers hold the device's lock while they take samples.
 */
#ifndef CLR_TUNER_MEASURE_TIMER_H
#define CLR_TUNER_MEASURE_TIMER_H

#include "tuner/measure/test_buffers.h"

#define CLR_HOST_CLOCK_WARNING                                                                  \
    "the driver's events carry no times, or wrong ones, so the host's clock is used and those " \
    "times include the launch's latency"

/* Told when a step's code is made and it starts to run, and when the next may start to compile. */
typedef struct clr_launch_observer {
    void (*notify)(void *context, bool running);
    void *context;
} clr_launch_observer;

/*
 * One run, whose time is left in estimate_ns. With an observer it is not timed, and its steps go
 * one at a time, for drivers that compile at a launch.
 */
CLR_CHECKED clrec_status clr_run_once(clr_test_buffers *buffers, clr_variant *variant,
                                      const clr_launch_observer *observer, clrec_error *error);

/*
 * One sample of the variant's time, left in estimate_ns. A run of a few microseconds is near the
 * timer's step, so its sample is the mean of a short batch. Adds the runs made to *launches.
 */
CLR_CHECKED clrec_status clr_run_sample(clr_test_buffers *buffers, clr_variant *variant,
                                        int64_t *launches, clrec_error *error);

/*
 * One run with a step at a time, which gives the longest step's time. *by_device is false if the
 * host's clock stood in for some step.
 */
CLR_CHECKED clrec_status clr_time_longest_step(clr_test_buffers *buffers, clr_variant *variant,
                                               int64_t *longest_ns, bool *by_device,
                                               clrec_error *error);

#endif
