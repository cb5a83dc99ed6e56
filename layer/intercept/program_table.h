/*
 * The programs that the layer tracks, by the application's handle, for the hooks on programs,
 * linking and kernels. A program lives until its last reference is dropped: the application's or a
 * kernel's.
 */
#ifndef CLR_LAYER_INTERCEPT_PROGRAM_TABLE_H
#define CLR_LAYER_INTERCEPT_PROGRAM_TABLE_H

#include "layer/intercept/objects.h"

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

/* Accepts NULL. */
void clr_program_unlock(clr_program *program);

/* Adds a reference of the layer's, if the program is tracked. */
void clr_program_retain(cl_program handle);

/* Drops one of the layer's references. The driver's count is not touched. */
void clr_program_release(cl_program handle);

#endif
