/*
 * Describes a tuning and its records as data, for the session's events. tools/ prints these objects
 * as they are for --json and formats them as text otherwise, so their keys are a public interface:
 * add to them, and never rename one.
 */
#ifndef CLR_TUNER_SESSION_SUMMARY_H
#define CLR_TUNER_SESSION_SUMMARY_H

#include "records/store/record.h"
#include "tuner/session/tuning.h"

/* A new object: the record's variant, work sizes, time and binaries. */
json_t *clr_best_json(const clr_store *store, const clr_record *record);

/* A new object, as `cltuner tune --json` prints it for one model of device. */
json_t *clr_tuning_summary(const clr_tuning *tuning);

clr_search_progress clr_tuning_progress(const clr_tuning *tuning);

#endif
