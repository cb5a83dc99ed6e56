/*
 * Tells a store that one of its records gave a wrong result under `clrecords run`. A store that
 * cannot be written, such as an installed one, must not hide the result itself, so this never
 * fails.
 */
#ifndef CLR_TUNER_INSPECT_REFUTE_PLAN_H
#define CLR_TUNER_INSPECT_REFUTE_PLAN_H

#include "records/load/plan.h"

/* Sets "refuted" in `report` to whether it was recorded, and "refute_error" to why not. */
void clr_refute_plan(const clrec_plan *plan, cl_device_id device, const char *mismatch,
                     json_t *report);

#endif
