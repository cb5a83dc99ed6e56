/*
 * `cltuner capture` inside the application: counts and times every launch, and writes a spec for
 * the first of each distinct one. Launches are distinct if they differ in source, options, device,
 * work sizes, a scalar, an argument's size or which arguments share memory. Buffers' contents do
 * not count. All threads and child processes agree on who is first through capture_state.h.
 *
 * Capturing a launch blocks until it has run and its files are written. Where that could hang (see
 * events.h), it is skipped and a later equal launch is taken. The application's launch is always
 * enqueued exactly once, whatever happens to the capture.
 */
#ifndef CLR_LAYER_INTERCEPT_CAPTURE_H
#define CLR_LAYER_INTERCEPT_CAPTURE_H

#include "layer/intercept/enqueue.h"
#include "layer/intercept/objects.h"

/* Enqueues the call, and captures it if it is new. `event` must not be NULL. */
cl_int clr_capture_launch(const clr_enqueue_call *call, const clr_kernel *kernel, cl_event *event);

#endif
