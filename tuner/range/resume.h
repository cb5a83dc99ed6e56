/*
 * Reads what earlier runs left, so that the same command carries on and improves. The variants of
 * the range's selector, and the fastest at each shape in the journals, compete again. The table is
 * timed anew, which is cheap, and new searches keep away from where earlier ones were.
 */
#ifndef CLR_TUNER_RANGE_RESUME_H
#define CLR_TUNER_RANGE_RESUME_H

#include "tuner/range/state.h"

CLR_CHECKED clrec_status clr_range_resume(clr_range_tuning *tuning, clrec_error *error);

#endif
