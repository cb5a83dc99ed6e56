/*
 * Gathers what a built kernel needs of the device, from its compiler's table and from the driver's
 * queries, as manage/journal/resources.h describes it. Workers ask for each trial, and so does
 * `cltuner compile`. Ask before setting a kernel's arguments, which change the driver's answers.
 */
#ifndef CLR_TUNER_COMPILE_RESOURCE_USE_H
#define CLR_TUNER_COMPILE_RESOURCE_USE_H

#include "manage/journal/resources.h"
#include "tuner/compile/compiler.h"

/* A new object. `kernel` was made of the build's program, or is NULL without a device. */
json_t *clr_kernel_resources(const clr_compile_target *target, const clr_compilation *build,
                             const char *name, cl_kernel kernel);

#endif
