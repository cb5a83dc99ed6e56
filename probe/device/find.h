/*
 * Turns a --device selector into OpenCL handles, by the same rules as `clprobe --list`, so that a
 * number means the same device to every program. The tuner's workers call it. It loads the drivers
 * into the calling process, which must not fork a sandbox or a worker afterwards.
 */
#ifndef CLR_PROBE_DEVICE_FIND_H
#define CLR_PROBE_DEVICE_FIND_H

#include "probe/device/device.h"

/* `selector` is any form of --device; NULL means the default. The error says what to do. */
CLR_CHECKED clrec_status clr_device_find(const char *selector, clr_device *device,
                                         clrec_error *error);

#endif
