/*
 * Turns the variants that the strategies choose into jobs for the pool, once on each round of the
 * tuning loop. A job holds all the trials that one build can serve, across shapes and launch-only
 * parameters. A variant that breaks a device limit, or whose build has already failed, is recorded
 * without a worker.
 */
#ifndef CLR_TUNER_SESSION_PROPOSE_H
#define CLR_TUNER_SESSION_PROPOSE_H

#include "tuner/session/tuning.h"

/* Submits jobs while the pool wants them. Sets *more if it stopped early to let results in. */
CLR_CHECKED clrec_status clr_tuning_propose(clr_tuning *tuning, bool *more, clrec_error *error);

#endif
