/*
 * Checks what a fitted selector can choose, from the binaries that will be shipped. Each variant is
 * checked at its record's shape. Each binary is checked in the region where it is chosen: at ragged
 * shapes, at the least and the greatest along each axis, and with each axis at the range's ends.
 * Its first variant gets a finalist's audit, and each other one a brief one. A binary
 * that fails anywhere is banned.
 */
#ifndef CLR_TUNER_RANGE_CHECKS_H
#define CLR_TUNER_RANGE_CHECKS_H

#include "tuner/range/state.h"

/*
 * Clears *passed if the table has changed, and the selector must be fitted again. What has passed
 * is not checked twice. Past `deadline_ns`, each binary only gets a ragged shape and two extremes.
 */
CLR_CHECKED clrec_status clr_range_check(clr_range_tuning *tuning, int64_t deadline_ns,
                                         bool *passed, clrec_error *error);

/* Bans the kept rows that the journals know to be wrong. Sets *any if there are some. */
CLR_CHECKED clrec_status clr_range_ban_refuted(clr_range_tuning *tuning, bool *any,
                                               clrec_error *error);

/* The variant as a finalist at its record's shape, with copies of its binaries. */
CLR_CHECKED clrec_status clr_range_finalist(clr_range_tuning *tuning, size_t variant,
                                            clr_finalist *finalist, clrec_error *error);

#endif
