/*
 * The requests that bring a source of their own and only build it, for worker.c. No kernel is
 * created or launched, and no program is kept.
 */
#ifndef CLR_TUNER_WORKER_COMPILE_H
#define CLR_TUNER_WORKER_COMPILE_H

#include "tuner/worker/state.h"

/* Answers with the binary, or with the error. */
void clr_serve_compile(clr_worker *worker, const clr_message *message);

/*
 * Answers with the names of the source's kernels, or with no payload if it does not build. The
 * session learns the driver's own macros that way (tuner/share/preprocess.h).
 */
void clr_serve_kernel_names(clr_worker *worker, const clr_message *message);

#endif
