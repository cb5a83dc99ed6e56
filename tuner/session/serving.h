/*
 * Holds a session to the rule of records/load/serving.h. The finals ask it which variants may
 * compete, publishing gives the new record what is known against its variant, and every job that
 * writes ends with a review, which brings the name's other records up to date.
 */
#ifndef CLR_TUNER_SESSION_SERVING_H
#define CLR_TUNER_SESSION_SERVING_H

#include "tuner/session/final_round.h"

/*
 * Marks as wrong each finalist that is refuted at this shape, so that one lucky pass cannot make it
 * the winner. It may compete again under another check or driver, or with --retry-failed. If
 * Oclgrind refuted it, another check or driver is not enough: Oclgrind must now pass it there.
 * *record_refuted says that the variant on record has to win its place anew, if it is a finalist.
 */
CLR_CHECKED clrec_status clr_bar_refuted(clr_session *session, clr_final_round *final,
                                         bool *record_refuted, clrec_error *error);

/*
 * For a winner's new record, before it is stored. Lifts the refutations at its shape, which it has
 * just overcome, and sets the members that say where it may serve.
 */
CLR_CHECKED clrec_status clr_bind_record(clr_session *session, const clr_final_round *final,
                                         clr_record *record, clrec_error *error);

/*
 * Reviews the records of the problem's name, and warns of each that no longer serves. If
 * `is_newest`, the user has just given this spec. The caller must not hold the name's lock.
 */
CLR_CHECKED clrec_status clr_session_review(clr_session *session, const clr_problem *problem,
                                            bool is_newest, clrec_error *error);

/* Warns that a record with `withdrawn` is not served, and why. */
void clr_warn_of_withdrawal(void *session, const clr_record *record);

#endif
