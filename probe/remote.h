/*
 * Runs clr_probe in the `cltuner worker` at the other end of a link. `clprobe --via` opens a link
 * just for that, and the tuner's pool uses the links that it has. The request and the reply are
 * those of probe.h.
 */
#ifndef CLR_PROBE_REMOTE_H
#define CLR_PROBE_REMOTE_H

#include "support/link/link.h"

/* The worker number in a probe's messages. */
enum { CLR_PROBE_WORKER = 0 };

/* Asks for a probe, once the link's first message has come. */
void clr_remote_probe_post(clr_link *link, const json_t *request);

/* Sets *reply, a new reference, if the message is the answer. */
CLR_CHECKED clrec_status clr_remote_probe_take(clr_link *link, const clr_message *message,
                                               json_t **reply, clrec_error *error);

#endif
