/*
 * Answers a `sample` request with a sample of a case's expected outputs, which the record keeps for
 * clrec_plan_self_test. Nothing is launched.
 */
#ifndef CLR_TUNER_WORKER_OUTPUT_SAMPLE_H
#define CLR_TUNER_WORKER_OUTPUT_SAMPLE_H

#include "tuner/worker/state.h"

void clr_serve_sample(clr_worker *worker, const clr_message *message);

#endif
