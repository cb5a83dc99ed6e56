/*
 * Definitions of standard built-in functions that a driver declares but lacks. program.c appends
 * them to a source, so the tuner and the library build the same code. They enter no key: the
 * driver's version, which decides whether they are added, is already in that of every binary.
 */
#ifndef CLR_RECORDS_DEVICE_MISSING_BUILTINS_H
#define CLR_RECORDS_DEVICE_MISSING_BUILTINS_H

#include <CL/cl.h>

/* Static OpenCL C to put after `source`, or NULL if it needs none on this device. */
const char *clr_missing_builtins(cl_device_id device, const char *source, const char *options);

#endif
