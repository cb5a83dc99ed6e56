/*
 * Follows programs that an application makes again from binaries which it has read, as tinygrad
 * does with every kernel. programs.c reports each binary that is read. A program that is later made
 * from those very bytes gets their source, options and metadata, so that it can be captured and
 * tuned like any other. Only binaries that this process has read are known.
 */
#ifndef CLR_LAYER_INTERCEPT_OWN_BINARIES_H
#define CLR_LAYER_INTERCEPT_OWN_BINARIES_H

#include "layer/intercept/objects.h"

/* `binaries` is the answer to CL_PROGRAM_BINARIES. The program is locked. */
void clr_own_binaries_note(clr_program *program, void *const *binaries);

/* What all of these binaries were built from, or NULL. It is never freed. */
const clr_binary_origin *clr_own_binaries_find(cl_uint count, const size_t *sizes,
                                               const unsigned char **binaries);

/* Fills in the build of a locked program with an origin, once the driver has built it. */
void clr_own_binaries_adopt(clr_program *program, cl_uint count, const cl_device_id *devices,
                            const char *options);

#endif
