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

typedef enum clr_audit_verdict {
    CLR_AUDIT_PASSED,
    CLR_AUDIT_UNDECIDED, /* it could not be launched there, or compared with a reference */
    CLR_AUDIT_FAILED
} clr_audit_verdict;

/*
 * Audits the same finalist's binary on the device at one more shape, which has every variable. It
 * costs no build, one run of the reference and six launches. A shape that passes is added to
 * `passed`, and a failure is journalled. One with other defines is undecided.
 */
CLR_CHECKED clrec_status clr_finalist_audit_at(clr_session *session, clr_finalist *finalist,
                                               const json_t *shape, clr_audit_verdict *verdict,
                                               clrec_error *error);

#endif
