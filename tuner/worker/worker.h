/*
 * A worker's main loop. Workers are the only processes of a search that load a driver, so a kernel
 * or a compiler that crashes costs one worker and never the search. The host forks them (child.h),
 * and protocol.h lists the requests.
 */
#ifndef CLR_TUNER_WORKER_WORKER_H
#define CLR_TUNER_WORKER_WORKER_H

#include "tuner/worker/protocol.h"

/* Answers requests until the host closes `socket`. */
void clr_worker_serve(int socket, int grants, int shared_file);

#endif
