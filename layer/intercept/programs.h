/*
 * Hooks on program objects. They track each program whose source is known, and send its builds
 * to build.c. A program that was loaded from the store must still look to the application like its
 * own: the same handle, source, options and build log, and its build callback is called.
 * CL_PROGRAM_BINARIES gives the stored binary.
 */
#ifndef CLR_LAYER_INTERCEPT_PROGRAMS_H
#define CLR_LAYER_INTERCEPT_PROGRAMS_H

#include "layer/intercept/objects.h"

void clr_program_hooks(cl_icd_dispatch *hooks);

/* The program, locked, or NULL if it is not tracked. With `retain`, call clr_program_release later.
 */
clr_program *clr_program_lock(cl_program handle, bool retain);

/* The program or NULL, not locked: only for the members that never change. */
const clr_program *clr_program_find(cl_program handle);

/* A program that is not tracked yet, or NULL without memory. */
clr_program *clr_program_create(cl_context context);

/* Tracks the program under its `handle`. If that fails, the caller must destroy it. */
CLR_CHECKED bool clr_program_track(clr_program *program);

/* For a program that is not tracked. Accepts NULL. */
void clr_program_destroy(clr_program *program);

/* Answers clGetProgramInfo for a locked program. */
cl_int clr_program_info(clr_program *program, cl_program_info name, size_t capacity, void *value,
                        size_t *size_ret);

/* Accepts NULL. */
void clr_program_unlock(clr_program *program);

/* Drops one of the layer's references. The driver's count is not touched. */
void clr_program_release(cl_program handle);

#endif
