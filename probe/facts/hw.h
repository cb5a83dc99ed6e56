/*
 * Builds hw.json, the description of one device that clprobe prints and that specs and TVM read,
 * from a recording. clr_probe calls it. Known driver errors are corrected here, and a value that
 * the driver did not give is null. Users store hw.json, so a released key keeps its name and
 * meaning.
 */
#ifndef CLR_PROBE_FACTS_HW_H
#define CLR_PROBE_FACTS_HW_H

#include <jansson.h>

/* `entry` is the device's row in clr_listing, and `request` holds the user's overrides. */
json_t *clr_hw_describe(const json_t *entry, const json_t *platform, const json_t *device,
                        const json_t *request);

#endif
