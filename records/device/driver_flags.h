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

/*
 * Whether compiler options bring in a file, as -include does, whose content no key has. With
 * `or_folders`, one that only says where to look for headers counts too.
 */
bool clr_options_name_files(const char *options, bool or_folders);

/* The first "NAME=VALUE", of any driver, whose options do so, or NULL. No binary is served then. */
const char *clr_driver_flag_naming_files(bool or_folders);

#endif
