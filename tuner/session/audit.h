/*
 * The audit: the thorough check that a finalist must pass before it becomes a record. The search's
 * own check is one launch on one set of inputs, which keeps it cheap. finalize.c audits the winner,
 * and audit_job.c the records of a store.
 *
 * The binary that would be shipped is tried at the tuned shape and at others that it would serve
 * (tuner/worker/audit.h), and the source under Oclgrind (tuner/audit/simulator.h). A check that
 * cannot run fails no variant, and is left out of the finalist's `checks`.
 */
#ifndef CLR_TUNER_SESSION_AUDIT_H
#define CLR_TUNER_SESSION_AUDIT_H

#include "tuner/session/finalist.h"

/*
 * For a finalist that has passed clr_finalist_check. A fault at its own shape sets its `outcome`,
 * and is the caller's to journal. A fault at another shape is journalled here, and leaves it the
 * shapes in `passed`. Each fault is also a warning.
 */
CLR_CHECKED clrec_status clr_finalist_audit(clr_session *session, clr_finalist *finalist,
                                            clrec_error *error);

/*
 * The same at its own shape and only three small ones. It is for a variant whose binary has had the
 * whole audit with other launch parameters, which may have hidden a race.
 */
CLR_CHECKED clrec_status clr_finalist_audit_briefly(clr_session *session, clr_finalist *finalist,
                                                    clrec_error *error);

#endif
