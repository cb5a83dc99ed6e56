/*
 * The layer's event log, its only output besides a capture's files, since it must never print. Each
 * event is one line of JSON, appended in one write so that processes can share the file. The
 * commands build their summaries from it, and users read it through CLRECORDS_LOG, so event names
 * and keys are promised. A line that cannot be written is dropped.
 */
#ifndef CLR_LAYER_INTERCEPT_LOG_H
#define CLR_LAYER_INTERCEPT_LOG_H

#include "records/base/json.h"

/* Appends one line with the members of `fields`, which it releases. `fields` may be NULL. */
void clr_layer_log(const char *event, json_t *fields);

#endif
