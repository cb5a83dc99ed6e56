/* What only a built kernel tells. Some drivers crash or hang here, so call it in a sandbox. */
#ifndef CLR_PROBE_DEVICE_TEST_KERNEL_H
#define CLR_PROBE_DEVICE_TEST_KERNEL_H

#include "probe/device/list.h"

#include <jansson.h>
#include <stdbool.h>

/* Adds the CL_KERNEL_* answers to the device's. */
CLR_CHECKED clrec_status clr_record_test_kernel(const clr_device *device, json_t *answers,
                                                clrec_error *error);

#endif
