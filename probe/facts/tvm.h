/*
 * Translates hw.json into what TVM's schedulers take: auto_scheduler's hardware parameters and two
 * targets. clr_probe calls it. The keys depend on the TVM version, since TVM refuses keys that it
 * does not know.
 *
 * Each key, its value and the first release that takes it are a row of the table in tvm.c.
 */
#ifndef CLR_PROBE_FACTS_TVM_H
#define CLR_PROBE_FACTS_TVM_H

#include "records/base/text.h"

#include <jansson.h>

/* Turns "0.19" or "v0.19.0" into 19, and "1.2" into 1002. NULL gives the default. */
CLR_CHECKED clrec_status clr_tvm_version(const char *text, int *version, clrec_error *error);

/* Fails, naming the flags that supply them, if `hw` lacks values that TVM needs. */
CLR_CHECKED clrec_status clr_tvm_check(const json_t *hw, clrec_error *error);

/* A new {"hardware_params", "target", "search_target"}; all are null if clr_tvm_check fails. */
json_t *clr_tvm_describe(const json_t *hw, int version);

#endif
