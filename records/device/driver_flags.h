/*
 * The environment variables through which a driver's compiler takes more options. They change the
 * code that a build gives, so a driver with one set is another driver: identity.c adds them to its
 * version, and so to the key of every binary. With none set, the version and the keys are
 * untouched.
 */
#ifndef CLR_RECORDS_DEVICE_DRIVER_FLAGS_H
#define CLR_RECORDS_DEVICE_DRIVER_FLAGS_H

#include "records/base/text.h"

#include <CL/cl.h>

/* Appends " NAME=VALUE" for each one that is set and that the platform reads, sorted by name. */
cl_int clr_driver_flags(cl_platform_id platform, clr_text *out);

#endif
