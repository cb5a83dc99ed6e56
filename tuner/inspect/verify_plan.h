/*
 * Marks a binary that was built for a target as verified, once `clrecords run` has passed it. It is
 * filed again under the device's own model and driver, so from then on it is served to them like
 * any tuned binary, and stays unverified for every other.
 */
#ifndef CLR_TUNER_INSPECT_VERIFY_PLAN_H
#define CLR_TUNER_INSPECT_VERIFY_PLAN_H

#include "records/load/plan.h"

/*
 * Does nothing unless the plan's binary is unverified. Sets "verified" in the report, and also
 * "verify_error" if the store could not be written.
 */
void clr_verify_plan(const clrec_plan *plan, cl_device_id device, json_t *report);

#endif
