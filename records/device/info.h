/*
 * Reads a string property of an OpenCL device or platform. Drivers return strings that are padded,
 * unterminated or in any encoding, and this cleans them so that they can go into JSON and keys.
 */
#ifndef CLR_RECORDS_DEVICE_INFO_H
#define CLR_RECORDS_DEVICE_INFO_H

#include "records/base/text.h"

#include <CL/cl.h>

/*
 * Appends the answer as valid UTF-8 without trailing spaces, and returns the OpenCL code. The
 * query goes to the device, or to the platform if `device` is NULL.
 */
cl_int clr_info_text(cl_platform_id platform, cl_device_id device, cl_uint query, clr_text *out);

#endif
