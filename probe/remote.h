/* clr_probe on the other end of a link. */
#ifndef CLR_PROBE_REMOTE_H
#define CLR_PROBE_REMOTE_H

#include "support/link/link.h"

/* The worker's number that a probe takes. */
enum { CLR_PROBE_WORKER = 0 };

/* Asks for a probe, once the link's first message has come. */
void clr_remote_probe_post(clr_link *link, const json_t *request);

/* Sets *reply, a new reference, if the message is the answer. */
CLR_CHECKED clrec_status clr_remote_probe_take(clr_link *link, const clr_message *message,
                                               json_t **reply, clrec_error *error);

/* Both of those over a link of its own. The request has "via", and may have "worker-path". */
CLR_CHECKED clrec_status clr_remote_probe(const json_t *request, json_t **reply,
                                          clrec_error *error);

#endif
