/* The machine's devices in --device order. These functions load the drivers into this process. */
#ifndef CLR_PROBE_DEVICE_LIST_H
#define CLR_PROBE_DEVICE_LIST_H

#include "records/base/error.h"

#include <CL/cl.h>

typedef struct clr_device {
    cl_platform_id platform;
    cl_device_id id;
    cl_device_type type; /* one bit; a simulator that claims every type is a CPU */
    unsigned index;      /* GPUs first, then accelerators, then CPUs */
    unsigned platform_index, device_index; /* P:D */
} clr_device;

/* `selector` is any form of --device; NULL means 0. The error says what to do. */
CLR_CHECKED clrec_status clr_device_find(const char *selector, clr_device *device,
                                         clrec_error *error);

/* A new context with the device alone. */
CLR_CHECKED clrec_status clr_device_create_context(const clr_device *device, cl_context *context,
                                                   clrec_error *error);

#endif
