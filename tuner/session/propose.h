/*
 * Chooses the next variants, once on each round of the tuning loop, and has batch.h make their
 * jobs. The siblings of fast variants need no build, so they come before the strategies' choices.
 */
#ifndef CLR_TUNER_SESSION_PROPOSE_H
#define CLR_TUNER_SESSION_PROPOSE_H

#include "tuner/session/tuning.h"

/* Submits jobs while the pool wants them. Sets *more if it stopped early to let results in. */
CLR_CHECKED clrec_status clr_tuning_propose(clr_tuning *tuning, bool *more, clrec_error *error);

#endif
