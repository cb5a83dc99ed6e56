/*
 * The rules behind CLREC_ALLOW_SIMILAR_DEVICE: when parameters that were tuned on one model may be
 * used on another. The vendor must be the same. The same chip comes first, then other chips, each
 * by the nearest number of compute units. Binaries never carry over.
 *
 * The hw.* values that a spec reads are replaced with this device's where a plain OpenCL query
 * gives them. The others carry over only where they are known to be equal, as on the same chip.
 */
#ifndef CLR_RECORDS_LOAD_SIMILAR_H
#define CLR_RECORDS_LOAD_SIMILAR_H

#include "records/load/device_info.h"

/* Lower is more alike. Negative if they are not similar at all: their vendors differ. */
double clr_device_distance(const clr_identity *a, const clr_identity *b);

/*
 * Replaces the hw.* values in `env`, which were read on `tuned_on`, with the target's. Returns NULL
 * on success. Otherwise returns the name of a value that affects the code, the launch or a
 * constraint, and that only clprobe could tell for the target.
 */
const char *clr_env_retarget(clr_env *env, const clr_identity *tuned_on,
                             const clr_device_info *target);

#endif
