/* Several operations on the same inputs: whether they agree with the first, and how fast they are.
 */
#ifndef CLR_TUNER_SESSION_COMPARE_H
#define CLR_TUNER_SESSION_COMPARE_H

#include "tuner/session/session.h"

/*
 * Each spec takes the variables of `shape` that it has, and its record or else its only variant.
 * *report is a new object: {"agree", "device", "specs": [...]}.
 */
CLR_CHECKED clrec_status clr_compare(clr_session *session, const clr_spec *specs, size_t count,
                                     const json_t *shape, json_t **report, clrec_error *error);

#endif
