/*
 * Formats a session's results as text for people. It reads only the objects that --json prints, so
 * the text can say nothing that the JSON does not. Each function appends to `out`.
 */
#ifndef CLR_TOOLS_JOBS_SUMMARY_TEXT_H
#define CLR_TOOLS_JOBS_SUMMARY_TEXT_H

#include "tuner/session/session.h"

/* The result of a tuning. */
void clr_summary_text(const json_t *summary, clr_text *out);

/* The "best" member of a result. */
void clr_best_text(const json_t *best, clr_text *out);

/* A line for each launch, each after a newline. */
void clr_steps_text(const json_t *steps, clr_text *out);

/* One line on how far the search has come, without a newline. */
void clr_progress_text(const clr_search_progress *progress, clr_text *out);

/* Appends the start of a driver's log, without control characters that would steer a terminal. */
void clr_log_text(const char *message, clr_text *out);

#endif
