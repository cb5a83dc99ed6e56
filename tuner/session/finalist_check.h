/*
 * Checks and times finalists in the finals worker, for finalize.c and the comparison job. That
 * worker has not compiled their source, and loads the binary that would be shipped, so a driver's
 * in-process cache cannot hide a bad binary.
 *
 * A finalist's own failure goes into its `outcome`. The functions fail only if the work cannot be
 * done at all.
 */
#ifndef CLR_TUNER_SESSION_FINALIST_CHECK_H
#define CLR_TUNER_SESSION_FINALIST_CHECK_H

#include "tuner/session/finalist.h"

/*
 * Loads the finalist's best binary, checks its result, and sets `outcome`. If a native binary
 * fails, the portable one is tried, and then a new build from source if the binary may be to blame.
 */
CLR_CHECKED clrec_status clr_finalist_check(clr_session *session, clr_finalist *finalist,
                                            clrec_error *error);

/*
 * For a finalist with both kinds of binary: drops the portable one if it fails the check, and the
 * native one if it is clearly slower.
 */
CLR_CHECKED clrec_status clr_finalist_check_fallback(clr_session *session, clr_finalist *finalist,
                                                     clrec_error *error);

/*
 * Times the finalists that passed the check, interleaved so that drift affects all alike. One that
 * crashes the worker twice is marked so, and the rest are timed again.
 */
CLR_CHECKED clrec_status clr_finalists_time(clr_session *session, clr_finalist *finalists,
                                            size_t count, clrec_error *error);

/* Fails a finalist whose interleaved timing shows it to be over --max-launch-ms after all. */
void clr_finalist_hold_to_limit(const clr_session *session, clr_finalist *finalist);

#endif
