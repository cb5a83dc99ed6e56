/*
 * Scores a fitted selector, and describes a range tuning for the session's events. As with
 * tuner/session/summary.h, the keys are a public interface.
 */
#ifndef CLR_TUNER_RANGE_COVERAGE_H
#define CLR_TUNER_RANGE_COVERAGE_H

#include "tuner/range/state.h"

/*
 * A new array of {"shape", "variant", "time_ns", "best_ns"}: the selector's choice at each held-out
 * shape, or at each listed one, beside the best that any variant reached there. A shape that it
 * cannot serve has no "variant" and no "time_ns".
 */
json_t *clr_range_scores(const clr_range_tuning *tuning, bool listed);

/* A new reference to the "coverage" of the selector that stays; see selector.schema.json.
 */
json_t *clr_range_coverage(const clr_range_tuning *tuning);

/* A new object, as `cltuner tune --json` prints it. `best` is the general variant's record, or
 * NULL. */
json_t *clr_range_summary(const clr_range_tuning *tuning, const clr_record *best,
                          const char *stopped);

clr_search_progress clr_range_progress(const clr_range_tuning *tuning);

#endif
