/*
 * Uses a record as an application would: loads it through libclrecords' public API, then launches,
 * times and checks it. It runs the driver in this process, so record_run.c calls it in a child.
 */
#ifndef CLR_TUNER_INSPECT_DEPLOYED_H
#define CLR_TUNER_INSPECT_DEPLOYED_H

#include "records/base/error.h"

#include <jansson.h>

/*
 * Loads, launches, times and checks. `request` has "store", "name" and the options of
 * `clrecords run`; *report is what that prints as JSON. It loads a driver and releases
 * nothing: run it once, in a sandbox.
 */
CLR_CHECKED clrec_status clr_run_deployed(json_t *request, json_t **report, clrec_error *error);

#endif
