/*
 * Describes a launch that is being captured: what each argument is, and which of them share memory.
 * capture.c has it described here, its data read by snapshot.c, and its spec written by
 * spec_writer.c.
 *
 * One buffer passed twice, or sub-buffers that overlap, become one buffer and aliases into it. If
 * no argument covers them all, the span of their parent is added as an extra argument. A sub-buffer
 * that overlaps no other argument is a buffer of its own.
 */
#ifndef CLR_LAYER_INTERCEPT_CAPTURED_LAUNCH_H
#define CLR_LAYER_INTERCEPT_CAPTURED_LAUNCH_H

#include "layer/intercept/enqueue.h"
#include "layer/intercept/objects.h"
#include "records/op/op.h"

typedef struct clr_captured_arg {
    const char *name;      /* NULL for an added parent */
    const char *type_name; /* as the signature has it */
    clr_arg_kind kind;
    bool constant, read_only;
    size_t bytes;
    const void *value; /* SCALAR */

    cl_mem memory;       /* BUFFER, IMAGE */
    size_t offset_bytes; /* where the bytes start in `memory`; for an ALIAS, in its target */
    cl_mem root;         /* the buffer that `memory` is, or is part of */
    size_t root_offset_bytes;
    size_t target; /* ALIAS: the buffer that holds it, or an earlier use of the image */

    cl_mem_object_type image_type;
    size_t region[3]; /* IMAGE: its size along each axis */
    cl_image_format format;
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;

    void *before, *after; /* BUFFER, IMAGE */
} clr_captured_arg;

typedef struct clr_captured_launch {
    const clr_enqueue_call *call;
    const clr_kernel *kernel;
    cl_device_id device;
    clr_captured_arg *args; /* the kernel's, then the added parents */
    size_t count;
} clr_captured_launch;

static inline bool clr_captured_arg_has_data(const clr_captured_arg *arg)
{
    return clr_arg_kind_is_memory(arg->kind);
}

/* Fills in `args`, or says why no spec can describe this launch. Clear it either way. */
CLR_CHECKED clrec_status clr_captured_launch_describe(clr_captured_launch *launch,
                                                      clrec_error *error);
void clr_captured_launch_clear(clr_captured_launch *launch);

#endif
