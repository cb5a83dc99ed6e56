/*
 * Reads a hw.json that a user names with --hw, and may have edited. A value that clprobe could not
 * have written would quietly give another space, as "CPU" does where a spec tests for "cpu". So
 * each value is held to schemas/hw.schema.json, which is compiled in. Keys may be left out or
 * added.
 */
#ifndef CLR_PROBE_FACTS_HW_FILE_H
#define CLR_PROBE_FACTS_HW_FILE_H

#include "records/base/error.h"

#include <jansson.h>

/* *hw is a new reference or NULL, also after a failure. A mistake is CLREC_BAD_INPUT. */
CLR_CHECKED clrec_status clr_hw_file_read(const char *path, json_t **hw, clrec_error *error);

#endif
