/* The `duel` request: variants that were proved right are timed in turns, so drift hits all alike.
 */
#ifndef CLR_WORKER_DUEL_H
#define CLR_WORKER_DUEL_H

#include "tuner/worker/worker.h"

void clr_serve_duel(clr_worker *worker, const clr_message *message);

#endif
