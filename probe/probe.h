/*
 * The probe's entry point: everything that can be found out about a machine's devices. clprobe
 * calls it, and so does `cltuner worker` for the tuner. It takes JSON and returns JSON, so that a
 * request can cross a link.
 *
 * It asks the drivers (probe/device), decides what their answers mean (probe/facts), and may run
 * benchmarks (probe/bench). Drivers are loaded only in a sandbox, so their crashes and hangs become
 * errors or warnings.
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
 * hw.json. Its null stands for the default device.
 */
CLR_CHECKED clrec_status clr_probe(const json_t *request, json_t **reply, clrec_error *error);

/* The usual request: one device's hw.json. NULL is the default device. Appends to `warnings`. */
CLR_CHECKED clrec_status clr_probe_device(const char *selector, json_t *warnings, json_t **hw,
                                          clrec_error *error);

/* clr_probe on another machine. The request has "via", and may have "worker-path". */
CLR_CHECKED clrec_status clr_remote_probe(const json_t *request, json_t **reply,
                                          clrec_error *error);

#endif
