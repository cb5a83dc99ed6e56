/* One launch on its way to a spec: described, read before and after it runs, and written. */
#ifndef CLR_LAYER_INTERCEPT_CAPTURE_H
#define CLR_LAYER_INTERCEPT_CAPTURE_H

#include "layer/intercept/objects.h"
#include "records/op/op.h"

/* The arguments of clEnqueueNDRangeKernel, but for its event. */
typedef struct clr_enqueue_call {
    cl_command_queue queue;
    cl_kernel kernel;
    cl_uint dims;
    const size_t *offset, *global, *local;
    cl_uint wait_count;
    const cl_event *waits;
} clr_enqueue_call;

typedef struct clr_seen_arg {
    const char *name;      /* NULL for a holder that the kernel is not given */
    const char *type_name; /* as the signature has it */
    clr_arg_kind kind;
    bool constant, read_only;
    size_t bytes;
    const void *value; /* SCALAR */

    cl_mem memory;       /* BUFFER, IMAGE */
    size_t offset_bytes; /* where the bytes start in `memory`; for an ALIAS, in its target */
    cl_mem root;         /* the buffer that `memory` is, or is part of */
    size_t root_offset_bytes;
    size_t target; /* ALIAS: the buffer that holds it, or the same image given earlier */

    size_t width, height;
    cl_image_format format;
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;

    void *before, *after; /* BUFFER, IMAGE */
} clr_seen_arg;

typedef struct clr_seen_launch {
    const clr_enqueue_call *call;
    const clr_kernel *kernel;
    cl_device_id device;
    clr_seen_arg *args; /* the kernel's, then the holders of overlapping sub-buffers */
    size_t count;
} clr_seen_launch;

static inline bool clr_seen_has_data(const clr_seen_arg *arg)
{
    return arg->kind == CLR_ARG_BUFFER || arg->kind == CLR_ARG_IMAGE;
}

/* Fills in `args`, or says why no spec can state this launch. */
CLR_CHECKED clrec_status clr_seen_describe(clr_seen_launch *launch, clrec_error *error);
void clr_seen_clear(clr_seen_launch *launch);

/* NULL if the calling thread can wait for the launch. Otherwise why that could be for ever. */
const char *clr_snapshot_obstacle(const clr_enqueue_call *call);

/* Reads `before` once the launch could start, and `after` once `done` has completed. */
CLR_CHECKED clrec_status clr_snapshot_before(clr_seen_launch *launch, clrec_error *error);
CLR_CHECKED clrec_status clr_snapshot_after(clr_seen_launch *launch, cl_event done,
                                            clrec_error *error);

/* The OpenCL type, or element type, that a signature's type name stands for. False for a struct. */
bool clr_type_resolve(clr_program *program, const char *type_name, clr_type *type);

/* Writes NAME.json with its source and data into the capture's folder. */
CLR_CHECKED clrec_status clr_seen_write(const clr_seen_launch *launch, const char *name,
                                        clrec_error *error);

/* An array of the call's `dims` sizes, JSON's null for NULL, or NULL without memory. */
json_t *clr_sizes_json(const size_t *sizes, cl_uint dims);

/* Enqueues the call, and captures it if it is new. `event` is never NULL. */
cl_int clr_capture_launch(const clr_enqueue_call *call, const clr_kernel *kernel, cl_event *event);

/* Hands the call to the driver. */
cl_int clr_call_enqueue(const clr_enqueue_call *call, cl_event *event);

#endif
