/*
 * Brings variants into a range tuning's table. A new program gets a row for each setting of the
 * launch-only parameters, since those cost no build. It becomes ready to be timed once it has
 * passed a check at some shape and has the binary that would be shipped.
 */
#ifndef CLR_TUNER_RANGE_CANDIDATES_H
#define CLR_TUNER_RANGE_CANDIDATES_H

#include "tuner/range/state.h"

/* Lists the values of the launch-only parameters. Call it first. */
void clr_range_list_launch_values(clr_range_tuning *tuning);

/*
 * Adds the variant as it is built for the column, unless it is known or not valid there. With
 * `has_passed`, it has passed a check at that shape already.
 */
CLR_CHECKED clrec_status clr_range_adopt(clr_range_tuning *tuning, const json_t *params,
                                         size_t column, bool has_passed, clrec_error *error);

/* Adds the spec's `start` variants and some hinted ones, each with the defines of ragged and of
 * aligned shapes. */
CLR_CHECKED clrec_status clr_range_adopt_start(clr_range_tuning *tuning, clrec_error *error);

/* Falls back on the portable binary. False if there is no native one to drop, or nothing else. */
bool clr_range_drop_native(clr_range_program *program, const char *why);

#endif
