/*
 * The arguments of one clEnqueueNDRangeKernel call as a struct, which the launch hooks pass to the
 * modules that capture it. The pointers are the application's, and last only during its call.
 */
#ifndef CLR_LAYER_INTERCEPT_ENQUEUE_H
#define CLR_LAYER_INTERCEPT_ENQUEUE_H

#include "layer/intercept/driver.h"

typedef struct clr_enqueue_call {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dims;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
} clr_enqueue_call;

/* Passes the call to the driver. */
static inline cl_int clr_enqueue(const clr_enqueue_call *call, cl_event *event)
{
    return clr_driver.clEnqueueNDRangeKernel(call->queue, call->kernel, call->dims, call->offset,
                                             call->global, call->local, call->wait_count,
                                             call->waits, event);
}

#endif
