/*
 * Reads a captured launch's buffers and images before and after it runs, for capture.c. The reads
 * go on the application's own queue, behind the launch's own wait list, so that they see exactly
 * what the kernel sees. They block, so ask clr_snapshot_deadlock_reason first.
 */
#ifndef CLR_LAYER_INTERCEPT_SNAPSHOT_H
#define CLR_LAYER_INTERCEPT_SNAPSHOT_H

#include "layer/intercept/captured_launch.h"

/*
 * NULL if the calling thread can wait for the launch, or else why that might never end. Another
 * thread gets a second to complete a user event that the launch depends on.
 */
const char *clr_snapshot_deadlock_reason(const clr_enqueue_call *call);

/* Reads each argument's `before`, once the launch could start. */
CLR_CHECKED clrec_status clr_snapshot_before(clr_captured_launch *launch, clrec_error *error);

/* Waits for the launch's event, and reads each argument's `after`. */
CLR_CHECKED clrec_status clr_snapshot_after(clr_captured_launch *launch, cl_event done,
                                            clrec_error *error);

/*
 * How well the data that was read would tell a wrong kernel from a right one; more is better.
 * *is_full says that no launch could do better. Programs often warm up on zeros, where nearly every
 * mistake gives the right result.
 */
uint32_t clr_snapshot_variety(const clr_captured_launch *launch, bool *is_full);

#endif
