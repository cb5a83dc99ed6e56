/*
 * Asks the drivers every query in probe/facts/queries.h and writes the answers down as a recording,
 * which is what `clprobe --dump` prints: {"format": 1, "platforms": [{"CL_PLATFORM_NAME": ...,
 * "devices": [{"CL_DEVICE_NAME": ...}]}]}.
 *
 * Answers are stored as given, and a refused query leaves its key out. Interpreting them is for
 * probe/facts. These functions load the drivers into the calling process.
 */
#ifndef CLR_PROBE_DEVICE_RECORD_H
#define CLR_PROBE_DEVICE_RECORD_H

#include "probe/device/device.h"

#include <jansson.h>

/*
 * Every platform and device in the loader's order, with the answers that a list needs. A platform
 * that could not list its devices has "error". CLREC_NOT_FOUND if there is no driver.
 */
CLR_CHECKED clrec_status clr_record_machine(json_t **recording, clrec_error *error);

/* All of one device's answers. */
json_t *clr_record_device(cl_device_id device);

/* The handles for an entry of clr_listing. */
CLR_CHECKED clrec_status clr_device_at(const json_t *entry, clr_device *device, clrec_error *error);

#endif
