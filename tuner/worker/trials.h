/* The `trials` request: one program, tried at one or more shapes and launch parameters. */
#ifndef CLR_TUNER_WORKER_TRIALS_H
#define CLR_TUNER_WORKER_TRIALS_H

#include "tuner/worker/state.h"

void clr_serve_trials(clr_worker *worker, const clr_message *message);

#endif
