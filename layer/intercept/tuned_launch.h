/*
 * `clrecords exec --tuned` at a launch, for launches.c. If the launch matches a rule
 * (tuned_rules.h), it gets the tuned local size, or the replacement runs in its place as a plan of
 * libclrecords. Whenever that cannot be done, the application's own launch must still be made.
 */
#ifndef CLR_LAYER_INTERCEPT_TUNED_LAUNCH_H
#define CLR_LAYER_INTERCEPT_TUNED_LAUNCH_H

#include "layer/intercept/enqueue.h"
#include "layer/intercept/objects.h"

/* False if nothing was enqueued. Otherwise *code is the call's result. `event` may be NULL. */
bool clr_tuned_launch(const clr_enqueue_call *call, const clr_kernel *kernel, cl_event *event,
                      cl_int *code);

#endif
