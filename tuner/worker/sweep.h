/*
 * The `sweep` request: one binary is timed at many shapes, for a range tuning. Nothing is checked,
 * so a shape needs no case and no reference, and costs little more than its launches. These times
 * only rank variants that have passed a check elsewhere, and are never journalled.
 */
#ifndef CLR_TUNER_WORKER_SWEEP_H
#define CLR_TUNER_WORKER_SWEEP_H

#include "tuner/worker/state.h"

void clr_serve_sweep(clr_worker *worker, const clr_message *message);

#endif
