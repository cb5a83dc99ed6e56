/*
 * A lesson is a program that the driver compiled and that has yet to reach the store. Drivers that
 * make code at clCreateKernel or at a launch give a fuller binary later, so it waits until the
 * program is released, has settled or exits.
 */
#ifndef CLR_LAYER_INTERCEPT_LEARN_H
#define CLR_LAYER_INTERCEPT_LEARN_H

#include "layer/intercept/objects.h"

typedef struct clr_pending_binary clr_pending_binary;

/* NULL without memory. */
clr_pending_binary *clr_pending_binary_begin(cl_program program, const clr_build *build);

/* Gives up the lesson. It is stored now, unless a launch is under way and `now` is false. */
void clr_pending_binary_end(clr_pending_binary *pending_binary, bool now);

/* `local` may be NULL. */
void clr_pending_binary_launched(clr_pending_binary *pending_binary, cl_event event,
                                 const char *kernel, const size_t *local, cl_uint dims);

/* Whether the driver would answer our read of the binary with what it gave an earlier reader. */
bool clr_pending_binary_needs_first_read(const clr_pending_binary *pending_binary);

/* Stores what the driver made for one device. `facts` may be NULL. */
CLR_CHECKED clrec_status clr_keep_binaries(cl_program program, cl_device_id device,
                                           const clr_digest *build_key, const char *options,
                                           json_t *facts, clrec_error *error);

#endif
