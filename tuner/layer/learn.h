/*
 * A lesson is a program that the driver compiled and that has yet to reach the store. Drivers that
 * make code at clCreateKernel or at a launch give a fuller binary later, so it waits until the
 * program is released, has settled or exits.
 */
#ifndef CLR_LAYER_LEARN_H
#define CLR_LAYER_LEARN_H

#include "tuner/layer/objects.h"

typedef struct clr_lesson clr_lesson;

/* NULL without memory. */
clr_lesson *clr_lesson_begin(cl_program program, const clr_build *build);

/* Gives up the lesson. It is stored now, unless a launch is under way and `now` is false. */
void clr_lesson_end(clr_lesson *lesson, bool now);

/* `local` may be NULL. */
void clr_lesson_launched(clr_lesson *lesson, cl_event event, const char *kernel,
                         const size_t *local, cl_uint dims);

/* Whether the driver would answer our read of the binary with what it gave an earlier reader. */
bool clr_lesson_needs_first_read(const clr_lesson *lesson);

/* Stores what the driver made for one device. `facts` may be NULL. */
CLR_CHECKED clrec_status clr_keep_binaries(cl_program program, cl_device_id device,
                                           const clr_digest *build_key, const char *options,
                                           json_t *facts, clrec_error *error);

#endif
