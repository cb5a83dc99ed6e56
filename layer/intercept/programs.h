/*
 * Hooks on program objects. They track each program that is made from source, and send its builds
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

/* Accepts NULL. */
void clr_program_unlock(clr_program *program);

/* Drops one of the layer's references. The driver's count is not touched. */
void clr_program_release(cl_program handle);

#endif
