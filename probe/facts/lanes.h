/*
 * Decides a device's lane width (its warp, wavefront or sub-group size). OpenCL has no one query
 * for it, so this takes the best evidence in a recording: vendor queries, a test kernel's answers,
 * or the architecture. hw.json always names the source beside the width. clr_probe asks here
 * whether the test kernel is worth building.
 *
 * The sources, best first: "override" (--warp-size), "cpu" (always 1), "vendor_query",
 * "sub_group_query" (the test kernel's), "gpu_family" (the widths of each generation, in family.c
 * and family_amd.c) and "hint" (the preferred work-group size multiple, which can be wrong). The
 * kernel is built only if it can improve the answer, so most probes make no context.
 */
#ifndef CLR_PROBE_FACTS_LANES_H
#define CLR_PROBE_FACTS_LANES_H

#include <jansson.h>
#include <stdbool.h>

/* Whether a test kernel would give better evidence. */
bool clr_lanes_want_kernel(const json_t *device);

/* Sets warp_size, warp_sizes and warp_size_source. `given` is the user's width, or 0. */
void clr_lanes_put(json_t *hw, const json_t *device, json_int_t given);

/* The driver's preferred work-group size multiple, or 0. */
json_int_t clr_lanes_hint(const json_t *device);

#endif
