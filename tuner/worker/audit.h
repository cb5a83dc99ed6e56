/*
 * The `audit` request: one variant, at its case's shape or another, is launched on data that the
 * search did not use, with several poisons in its outputs, temps and guards, and on the temps that
 * it has left. tuner/session/audit.h decides what a failure means.
 *
 * The data lasts for one request. What cannot be set up is left out, and fails no variant.
 */
#ifndef CLR_TUNER_WORKER_AUDIT_H
#define CLR_TUNER_WORKER_AUDIT_H

#include "tuner/worker/state.h"

/* The checks, as a result and a record's `checks` name them. */
#define CLR_CHECK_NEW_INPUTS "new_inputs"
#define CLR_CHECK_RELAUNCH "relaunch"
#define CLR_CHECK_POISON "poison"
/* Only in a result: the outputs were compared with a reference or an `expect`. */
#define CLR_AUDIT_COMPARED "compared"

void clr_serve_audit(clr_worker *worker, const clr_message *message);

#endif
