/*
 * Work that the tuning loop fits in between trials. It times the drift baseline again when that is
 * due, and has the idle finals worker upload its data and make cubins, so that the finals start
 * sooner. None of it waits, and a failure here costs no trial.
 */
#ifndef CLR_TUNER_SESSION_BACKGROUND_JOBS_H
#define CLR_TUNER_SESSION_BACKGROUND_JOBS_H

#include "tuner/session/tuning.h"

void clr_tuning_run_background_jobs(clr_tuning *tuning);

#endif
