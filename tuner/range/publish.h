/*
 * Stores the outcome of a range tuning: a record for each variant, then the selector that names
 * them. The records of the range's last tuning go only after that, so a reader always has an
 * answer.
 * If that tuning's selector is clearly faster, as after an interrupted run, it stays instead.
 */
#ifndef CLR_TUNER_RANGE_PUBLISH_H
#define CLR_TUNER_RANGE_PUBLISH_H

#include "tuner/range/state.h"

/* *general gets the first variant's record, which the caller clears. It takes the name's lock. */
CLR_CHECKED clrec_status clr_range_publish(clr_range_tuning *tuning, clr_record *general,
                                           clrec_error *error);

#endif
