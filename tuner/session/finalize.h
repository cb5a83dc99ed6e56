/*
 * The last step of a tuning or a build: from finalists to a record. Every record that the tuner
 * writes passes through here, so none names a binary that was not loaded and run first, where the
 * spec can be run. The variant already on record competes too, and is replaced only by one that is
 * measurably faster.
 */
#ifndef CLR_TUNER_SESSION_FINALIZE_H
#define CLR_TUNER_SESSION_FINALIZE_H

#include "tuner/session/final_round.h"

/*
 * Checks the finalists from their binaries, times them interleaved with the incumbent, and
 * publishes the fastest. Sets `has_record` if there is a record afterwards. The caller holds the
 * store's lock on the operation's name.
 */
CLR_CHECKED clrec_status clr_finalize(clr_session *session, clr_final_round *final,
                                      clrec_error *error);

/* The store's record for the problem's shape on the session's model, of whatever source. */
CLR_CHECKED clrec_status clr_read_record(clr_session *session, const clr_problem *problem,
                                         clr_record *record, bool *found, clrec_error *error);

/* Whether the record lists an intact binary for the session's driver, and none that is damaged. */
bool clr_record_is_ready(clr_session *session, const clr_record *record);

#endif
