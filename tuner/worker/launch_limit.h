/*
 * Holds a timed variant to --max-launch-ms, for trial.c and sweep.c. The limit is on each kernel
 * launch, as a watchdog's is, so a variant of several steps may take longer in all.
 *
 * A running kernel cannot be stopped. So a variant that is too long is launched as seldom as the
 * verdict allows: one reading is enough if it is far over the limit, and otherwise two must agree.
 */
#ifndef CLR_TUNER_WORKER_LAUNCH_LIMIT_H
#define CLR_TUNER_WORKER_LAUNCH_LIMIT_H

#include "tuner/measure/test_buffers.h"
#include "tuner/worker/trial.h"

/*
 * Call both with the device locked: the first before any sample is taken, and the second after the
 * last. They do nothing if the case has no limit. A variant that is too long gets that outcome,
 * with the launch's time as its only sample.
 */
CLR_CHECKED clrec_status clr_limit_before_timing(clr_attempt *attempt, const clr_case *test_case,
                                                 clr_test_buffers *buffers, clr_variant *variant,
                                                 clrec_error *error);
void clr_limit_after_timing(clr_attempt *attempt, const clr_case *test_case);

#endif
