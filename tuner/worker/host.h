/*
 * The host: the `cltuner worker` process at the far end of a link, even on this machine. It starts
 * workers, relays their messages (protocol.h), grants device locks and enforces time limits.
 *
 * Workers are processes, not threads, because drivers crash, hang and serialise their compilers.
 * Locks and limits are the host's so that a slow link never delays them. The host must never load a
 * driver, since a process that has one cannot fork safely.
 */
#ifndef CLR_TUNER_WORKER_HOST_H
#define CLR_TUNER_WORKER_HOST_H

#include "records/base/error.h"

/* Serves on stdin and stdout until they close. No worker outlives it. */
CLR_CHECKED clrec_status clr_host_serve(clrec_error *error);

#endif
