/*
 * The `interleave` request, which ranks the finalists. Variants that have passed their check are
 * timed in turns, one sample each per round, so that a drift in the device's speed affects all
 * alike.
 */
#ifndef CLR_TUNER_WORKER_INTERLEAVED_TIMING_H
#define CLR_TUNER_WORKER_INTERLEAVED_TIMING_H

#include "tuner/worker/state.h"

void clr_serve_interleaved_timing(clr_worker *worker, const clr_message *message);

#endif
