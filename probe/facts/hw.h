/* hw.json from a recording. No driver is involved. */
#ifndef CLR_PROBE_FACTS_HW_H
#define CLR_PROBE_FACTS_HW_H

#include <jansson.h>

/* `entry` is the device's row in clr_listing, and `request` holds the user's overrides. */
json_t *clr_hw_describe(const json_t *entry, const json_t *platform, const json_t *device,
                        const json_t *request);

#endif
