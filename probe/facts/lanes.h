/* The lane width (warp, wavefront or sub-group size), from the best evidence in a recording. */
#ifndef CLR_PROBE_FACTS_LANES_H
#define CLR_PROBE_FACTS_LANES_H

#include <jansson.h>
#include <stdbool.h>

/* Whether a test kernel would give better evidence. With `quick`, only if it must decide. */
bool clr_lanes_want_kernel(const json_t *device, bool quick);

/* Sets warp_size, warp_sizes and warp_size_source. `given` is the user's width, or 0. */
void clr_lanes_put(json_t *hw, const json_t *device, json_int_t given);

/* The driver's preferred work-group size multiple, or 0. */
json_int_t clr_lanes_hint(const json_t *device);

#endif
