/* What a finished run has to tell. */
#ifndef CLR_TUNER_SESSION_SUMMARY_H
#define CLR_TUNER_SESSION_SUMMARY_H

#include "tuner/session/run.h"

/* A new object: the record's variant, work sizes, time and binaries. */
json_t *clr_best_json(const clr_store *store, const clr_record *record);

/* A new object, as `cltuner tune --json` prints it for one model of device. */
json_t *clr_run_summary(const clr_run *run);

/* A new object, as it prints it when there is no device to search on. */
json_t *clr_empty_summary(void);

/* The same for people. */
void clr_summary_text(const json_t *summary, clr_text *out);
void clr_best_text(const json_t *best, clr_text *out);

/* A line for each launch, each after a newline. */
void clr_steps_text(const json_t *steps, clr_text *out);

/* One line on how far the search has come. */
void clr_progress_text(const clr_run *run, clr_text *out);

#endif
