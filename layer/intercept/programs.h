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

#endif
