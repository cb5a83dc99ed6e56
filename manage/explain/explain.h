/* What the library would make of each record of a name, without loading a driver. */
#ifndef CLR_MANAGE_EXPLAIN_EXPLAIN_H
#define CLR_MANAGE_EXPLAIN_EXPLAIN_H

#include "records/load/candidate.h"

/* The report is a new reference, laid out as `clrecords explain --json` prints it. */
CLR_CHECKED clrec_status clr_explain(clr_store *store, const char *name, const json_t *shape,
                                     const clr_device_info *target, json_t **report,
                                     clrec_error *error);

#endif
