/*
 * The `trials` request: one program is built, loaded or found in the worker's cache, and then tried
 * at one or more shapes and launch parameters. Its binary is sent back only if the request wants
 * it, since reading one can cost as much as the build.
 */
#ifndef CLR_TUNER_WORKER_TRIALS_H
#define CLR_TUNER_WORKER_TRIALS_H

#include "tuner/worker/case.h"
#include "tuner/worker/programs.h"

/* The program that a request names, from the cache, its binary or its source. */
clr_built *clr_program_of_request(clr_worker *worker, const clr_message *message,
                                  const clr_case *test_case, const clr_launch *launch);

void clr_serve_trials(clr_worker *worker, const clr_message *message);

#endif
