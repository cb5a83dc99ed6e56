/*
 * Measures candidates that each bring their own source (tuner/spec/candidate.h), for tuner/serve.
 * Unlike a session's other jobs this does not block, and the workers stay up between candidates.
 *
 * Candidates race against their workload's best. Each leaves a journal line; only the few fastest
 * are kept in memory, and only the winner is stored. Of the session's other jobs only a tuning may
 * run while a workload is open, and only while no candidate is pending.
 */
#ifndef CLR_TUNER_SESSION_WORKLOAD_H
#define CLR_TUNER_SESSION_WORKLOAD_H

#include "tuner/session/session.h"

typedef struct clr_workload clr_workload;

/* Gets a candidate's result, which it must not keep, or else why there is none. */
typedef void (*clr_candidate_done)(void *context, json_t *id, json_t *result,
                                   const clrec_error *failure);

/* Takes over `spec`, also on failure. `shape` may be NULL. */
CLR_CHECKED clrec_status clr_workload_open(clr_session *session, clr_spec *spec,
                                           const json_t *shape, clr_candidate_done on_done,
                                           void *context, clr_workload **workload,
                                           clrec_error *error);

/* Unless this fails, `on_done` is called once with `id`: now, or in a later clr_workloads_step. */
CLR_CHECKED clrec_status clr_workload_measure(clr_workload *workload,
                                              const clr_source_root *source_root,
                                              const json_t *candidate, json_t *id,
                                              clrec_error *error);

/*
 * Gives each workload's fastest candidate the final checks, and makes its record; the next fastest
 * takes the place of one that fails. Appends one {"winner", "best", "error"} for each workload to
 * `results`. No candidate may be pending.
 */
CLR_CHECKED clrec_status clr_workloads_store(clr_workload *const *workloads, size_t count,
                                             json_t *results, clrec_error *error);

/*
 * Plans as many workers as the largest of the open workloads leaves memory for. Call it after
 * opening or closing one, and after a tuning.
 */
void clr_workloads_plan_workers(clr_workload *const *workloads, size_t count);

/* Frees its data in the workers too. No candidate may be pending. Accepts NULL. */
void clr_workload_close(clr_workload *workload);

/* The hw.json of the device that candidates run on. */
const json_t *clr_workloads_hw(const clr_session *session);
size_t clr_workloads_pending(const clr_session *session);

/* Whether enough candidates are waiting to keep every worker busy. */
bool clr_workloads_saturated(const clr_session *session);

/* Waits up to `limit_ms` for results. If no worker is left, it fails and ends every candidate. */
CLR_CHECKED clrec_status clr_workloads_step(clr_session *session, int limit_ms, clrec_error *error);

/* Ends the pending candidates with a failure. */
void clr_workloads_cancel(clr_session *session);

#endif
