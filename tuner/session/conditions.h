/*
 * The session's options that change which variant wins: --cold-cache and --max-launch-ms. Workers
 * apply them to new trials. This module applies them to what earlier runs left, which may have had
 * other options, so that no verdict outlasts the option that caused it.
 */
#ifndef CLR_TUNER_SESSION_CONDITIONS_H
#define CLR_TUNER_SESSION_CONDITIONS_H

#include "records/store/record.h"
#include "tuner/session/problem.h"
#include "tuner/session/state.h"

/* Adds the conditions to a record's notes. */
void clr_conditions_note(const clr_session *session, json_t *notes);

/* Whether the record won under the present conditions. If not, what it has beaten may yet win. */
bool clr_conditions_match(const clr_session *session, const clr_record *record);

/* Whether a run of so many steps must have a launch that is over the limit. */
bool clr_run_is_too_long(const clr_session *session, double time_ns, size_t step_count);

/* The least that the longest launch of a variant's run takes, if that is over the limit; else 0. */
double clr_long_launch_ns(const clr_session *session, const clr_problem *problem,
                          const json_t *params, double time_ns);

/* Warns that nothing is short enough at the shape. `shortest_ns` is 0 if it is not known. */
void clr_warn_of_long_launches(const clr_session *session, const json_t *shape, double shortest_ns,
                               const char *consequence);

#endif
