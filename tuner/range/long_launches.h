/*
 * Holds a range's selector to --max-launch-ms. A variant can be short enough at one shape and too
 * long at the next, so sweeps.c marks single cells, and the fit avoids them. The fit only predicts,
 * so tune_range.c then has its choices timed and checked here.
 */
#ifndef CLR_TUNER_RANGE_LONG_LAUNCHES_H
#define CLR_TUNER_RANGE_LONG_LAUNCHES_H

#include "tuner/range/state.h"

/*
 * Bans each row that the selector chooses where it is too long, and all rows if some shape seems to
 * be out of every row's reach. False if no choice is too long.
 */
bool clr_range_ban_long_choices(clr_range_tuning *tuning);

/* Says at which shape the limit left no selector, or at how many its choices were not timed. */
void clr_range_warn_of_long_launches(const clr_range_tuning *tuning);

#endif
