/*
 * Decides, for tuned_launch.c, whether an application's launch is the one that a record was checked
 * against: the same kernel, work sizes, scalars, samplers and sizes of memory, and the same
 * arguments sharing memory. Only the memory's contents may differ. This runs at every launch, so it
 * allocates nothing.
 */
#ifndef CLR_LAYER_INTERCEPT_LAUNCH_MATCH_H
#define CLR_LAYER_INTERCEPT_LAUNCH_MATCH_H

#include "layer/intercept/enqueue.h"
#include "layer/intercept/objects.h"
#include "records/op/launch.h"

/* `checked` has one step, of the same kernel of the same program. */
bool clr_launch_matches(const clr_launch *checked, const clr_enqueue_call *call,
                        const clr_kernel *kernel);

/* The memory object or sampler that an argument was set to, or NULL. */
void *clr_arg_value_handle(const clr_arg_value *value);

#endif
