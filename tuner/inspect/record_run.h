/*
 * Runs one stored record as an application would, for `clrecords run`. It needs no session, since
 * libclrecords does the loading. The driver runs in a child process, so a crash or a hang comes
 * back as an error. The caller must not have loaded a driver itself.
 */
#ifndef CLR_TUNER_INSPECT_RECORD_RUN_H
#define CLR_TUNER_INSPECT_RECORD_RUN_H

#include "records/base/error.h"

#include <jansson.h>

/* `options` are those of `clrecords run`. *report is a new object, which that prints as JSON. */
CLR_CHECKED clrec_status clr_run_record(const char *store_path, const char *name, json_t *options,
                                        json_t **report, clrec_error *error);

#endif
