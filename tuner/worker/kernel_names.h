/*
 * The `kernel_names` request: builds a source and tells which kernels it has. The session learns
 * the driver's own macros that way (tuner/share/preprocess.h). No kernel is created or launched.
 */
#ifndef CLR_TUNER_WORKER_KERNEL_NAMES_H
#define CLR_TUNER_WORKER_KERNEL_NAMES_H

#include "tuner/worker/state.h"

/* The answer has no payload if the source does not build. */
void clr_serve_kernel_names(clr_worker *worker, const clr_message *message);

#endif
