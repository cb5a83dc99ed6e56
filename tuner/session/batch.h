/*
 * Makes jobs of a variant that propose.c has chosen. A *batch* is all the trials that its build can
 * serve as well: at other shapes, and of its siblings (siblings.h). A variant that breaks a device
 * limit, or whose build has already failed, is recorded without a worker.
 */
#ifndef CLR_TUNER_SESSION_BATCH_H
#define CLR_TUNER_SESSION_BATCH_H

#include "tuner/session/tuning.h"

/* For a variant that the strategy has marked as pending. An exhaustive search adds its siblings. */
CLR_CHECKED clrec_status clr_tuning_start_trial(clr_tuning *tuning, clr_shape_search *shape_search,
                                                const json_t *params, clrec_error *error);

/* Starts the untried siblings near a variant that did well. They go to the worker that built it. */
CLR_CHECKED clrec_status clr_tuning_start_siblings(clr_tuning *tuning,
                                                   clr_shape_search *shape_search,
                                                   const json_t *parent, clrec_error *error);

#endif
