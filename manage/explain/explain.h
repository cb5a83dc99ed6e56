/*
 * Explains which record the library would load for a name, shape and device, and why each other
 * record does not apply. `clrecords explain` calls it.
 *
 * It runs the library's own selection (records/load/choose.h), so the two cannot disagree. It loads
 * no driver, and so cannot tell whether one would accept a binary.
 */
#ifndef CLR_MANAGE_EXPLAIN_EXPLAIN_H
#define CLR_MANAGE_EXPLAIN_EXPLAIN_H

#include "records/load/candidate.h"

/* The report is a new reference, laid out as `clrecords explain --json` prints it. */
CLR_CHECKED clrec_status clr_explain(clr_store *store, const char *name, const json_t *shape,
                                     const clr_device_info *target, json_t **report,
                                     clrec_error *error);

#endif
