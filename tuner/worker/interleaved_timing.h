/* The `duel` request: variants that were proved right are timed in turns, so drift hits all alike.
 */
#ifndef CLR_TUNER_WORKER_INTERLEAVED_TIMING_H
#define CLR_TUNER_WORKER_INTERLEAVED_TIMING_H

#include "tuner/worker/state.h"

void clr_serve_interleaved_timing(clr_worker *worker, const clr_message *message);

#endif
