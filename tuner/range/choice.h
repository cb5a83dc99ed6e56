/*
 * Chooses what a range tuning keeps: first the general variant, which serves the most shapes, then
 * the binaries that add most to it, and last the selector and a shape for each of its records.
 */
#ifndef CLR_TUNER_RANGE_CHOICE_H
#define CLR_TUNER_RANGE_CHOICE_H

#include "tuner/range/state.h"

/* Sets `general` and the rows' `is_kept`, as clr_subset_choose. False if no row has been timed. */
bool clr_range_keep(clr_range_tuning *tuning, size_t max_binaries, bool narrow);

/* Sets `fitted` and `homes` from the kept rows. */
CLR_CHECKED clrec_status clr_range_fit(clr_range_tuning *tuning, clrec_error *error);

#endif
