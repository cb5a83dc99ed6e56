/* What only a built kernel tells. Some drivers crash or hang here, so call it in a sandbox. */
#ifndef CLR_DEVICE_TEST_KERNEL_H
#define CLR_DEVICE_TEST_KERNEL_H

#include "probe/device/list.h"

#include <jansson.h>
#include <stdbool.h>

/* Whether a built kernel can be asked for its sub-group size. */
bool clr_has_sub_groups(const json_t *answers);

/* Adds the CL_KERNEL_* answers to the device's. */
CLR_CHECKED clrec_status clr_record_test_kernel(const clr_device *device, json_t *answers,
                                                clrec_error *error);

#endif
