/*
 * Builds a tiny kernel and asks the driver about it, for facts that no device query gives, such as
 * the sub-group size that the compiler chooses. Some drivers crash or hang here, so it is called
 * only from a sandbox job.
 */
#ifndef CLR_PROBE_DEVICE_TEST_KERNEL_H
#define CLR_PROBE_DEVICE_TEST_KERNEL_H

#include "probe/device/device.h"

#include <jansson.h>
#include <stdbool.h>

/* Adds the CL_KERNEL_* answers to the device's. */
CLR_CHECKED clrec_status clr_record_test_kernel(const clr_device *device, json_t *answers,
                                                clrec_error *error);

#endif
