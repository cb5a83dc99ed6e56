/* Using a record as an application would: through the public API, in this process. */
#ifndef CLR_TUNER_MEASURE_DEPLOYED_H
#define CLR_TUNER_MEASURE_DEPLOYED_H

#include "records/base/error.h"

#include <jansson.h>

/*
 * Loads, launches, times and checks. `request` has "store", "name" and the options of
 * `clrecords run`; *report is what that prints as JSON. It loads a driver: run it in a sandbox.
 */
CLR_CHECKED clrec_status clr_run_deployed(json_t *request, json_t **report, clrec_error *error);

#endif
