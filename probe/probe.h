/*
 * Everything that clprobe can find out, as JSON in and JSON out so that it can cross a link. The
 * drivers are loaded in child processes only, so the caller is safe from them.
 */
#ifndef CLR_PROBE_PROBE_H
#define CLR_PROBE_PROBE_H

#include "records/base/error.h"

#include <jansson.h>

/*
 * `request` has clprobe's options by name: "device", "list", "dump", "bench", "warp-size" and so
 * on. The reply, a new reference, is {"result": ..., "warnings": [strings]}, and the result is
 * hw.json, the list or the dump. hw.json has clr_identity_to_json under "identity".
 *
 * With "devices" (such as "0", "0,1" or "all") in place of "device", the result is an array of
 * hw.json. With "quick", a test kernel is built only if nothing else gives the lane width.
 */
CLR_CHECKED clrec_status clr_probe(const json_t *request, json_t **reply, clrec_error *error);

#endif
