/*
 * The work behind the clBuildProgram hook in programs.c. A build is loaded from the store if that
 * has it. Otherwise the driver compiles it, and the layer records what a capture or learning needs.
 * Every function that takes a clr_program needs it locked.
 */
#ifndef CLR_LAYER_INTERCEPT_BUILD_H
#define CLR_LAYER_INTERCEPT_BUILD_H

#include "layer/intercept/objects.h"

/*
 * Builds, and sets *code to clBuildProgram's result. Returns false if the caller must pass the call
 * to the driver instead. A build with a callback (`in_background`) is left to the driver too,
 * unless it comes from the store, or must be captured or learned.
 */
bool clr_build_run(clr_program *program, cl_uint count, const cl_device_id *devices,
                   const char *options, bool in_background, cl_int *code);

/*
 * Forgets the current build, before a new one for `devices`. If it came from the store, the driver
 * first compiles it for the other devices, which the application expects to stay built.
 */
void clr_build_supersede(clr_program *program, cl_uint count, const cl_device_id *devices);

/* Records what a capture or learning needs of a program that the driver has just linked. */
void clr_build_record_link(clr_program *program);

/*
 * A second program compiled from the same source, for queries that neither the stored program nor
 * the application's may answer. It is built at the first call. NULL if that fails.
 */
cl_program clr_program_source_build(clr_program *program);

#endif
