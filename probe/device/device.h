/*
 * An OpenCL device's handles, with its place in the device list. clr_device_find and clr_device_at
 * fill one in, for the probe and the tuner's workers. It owns nothing and may be copied, but the
 * handles are valid only in the process that obtained them.
 */
#ifndef CLR_PROBE_DEVICE_DEVICE_H
#define CLR_PROBE_DEVICE_DEVICE_H

#include "records/base/error.h"

#include <CL/cl.h>

typedef struct clr_device {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type; /* one bit; a simulator that claims every type is a CPU */
    unsigned index;      /* GPUs first, then accelerators, then CPUs */
    unsigned platform_index, device_index; /* as in --device PLATFORM:DEVICE */
} clr_device;

/* A new context for this one device. The caller releases it. */
CLR_CHECKED clrec_status clr_device_create_context(const clr_device *device, cl_context *context,
                                                   clrec_error *error);

#endif
