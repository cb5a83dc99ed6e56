/*
 * Reads what earlier runs left in the store's journals, so that the same command resumes. A trial
 * of the same source, shape and model counts as done, unless its failure may no longer hold. Trials
 * of other shapes, models or sources only hint to the strategy where to look.
 */
#ifndef CLR_TUNER_SESSION_RESUME_H
#define CLR_TUNER_SESSION_RESUME_H

#include "tuner/session/tuning.h"

CLR_CHECKED clrec_status clr_tuning_resume(clr_tuning *tuning, clrec_error *error);

/* Ranks one shape's variants anew from the journals, for when all its finalists have failed. */
CLR_CHECKED clrec_status clr_tuning_reload_finalists(clr_tuning *tuning,
                                                     clr_shape_search *shape_search,
                                                     clrec_error *error);

#endif
