/*
 * Times the drift baseline (drift.h) for a tuning: before a resumed run's first new trial, every
 * few seconds, and after the last trial. Trials that a sudden change of speed left in doubt are
 * timed again. None of this counts as a trial or a build, and a run with no new trial does none of
 * it.
 */
#ifndef CLR_TUNER_SESSION_DRIFT_JOBS_H
#define CLR_TUNER_SESSION_DRIFT_JOBS_H

#include "tuner/session/tuning.h"

/* Call before each new trial. The first waits until the best resumed variant is timed again. */
void clr_tuning_calibrate(clr_tuning *tuning, clr_shape_search *shape_search);

/* Submits a reading if one is due. */
void clr_tuning_read_drift(clr_tuning *tuning, clr_shape_search *shape_search);

/* Whether a search that has no more trials must still wait for a reading. */
bool clr_shape_search_awaits_reading(const clr_shape_search *shape_search);

#endif
