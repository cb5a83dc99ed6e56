/*
 * The `simulate` request, for a worker whose driver is Oclgrind (tuner/audit/simulator.h). It
 * launches one variant once, and sends what Oclgrind printed meanwhile as the result's message.
 * The outputs are not looked at: the real device has checked those.
 */
#ifndef CLR_TUNER_WORKER_SIMULATE_H
#define CLR_TUNER_WORKER_SIMULATE_H

#include "tuner/worker/state.h"

void clr_serve_simulate(clr_worker *worker, const clr_message *message);

#endif
