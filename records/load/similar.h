/* When one device's parameters may stand in on another. */
#ifndef CLR_RECORDS_LOAD_SIMILAR_H
#define CLR_RECORDS_LOAD_SIMILAR_H

#include "records/load/target.h"

/* Lower is more alike. Negative if they are not similar at all: their vendors differ. */
double clr_device_distance(const clr_identity *a, const clr_identity *b);

/*
 * Replaces the hw.* values in `env`, which were read on `tuned_on`, with the target's. Returns the
 * name of one that decides the code, the launch or a constraint and that cannot be known of the
 * target without a probe; or NULL.
 */
const char *clr_env_retarget(clr_env *env, const clr_identity *tuned_on,
                             const clr_device_info *target);

#endif
