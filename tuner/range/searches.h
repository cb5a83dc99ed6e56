/*
 * The searches of a range tuning. Each is an ordinary tuning of one shape (tuner/session/tuning.h)
 * that starts from what the table knows there, runs for a short while beside a few others, and
 * hands its finalists to the table. The next goes to a shape that no variant serves yet, or else to
 * where the most weight is furthest from the roofline and from earlier searches.
 */
#ifndef CLR_TUNER_RANGE_SEARCHES_H
#define CLR_TUNER_RANGE_SEARCHES_H

#include "tuner/range/state.h"

/* It is never moved or freed before the end, since its jobs may outlast it. */
typedef struct clr_range_search {
    clr_tuning tuning;
    json_t *shapes;
    size_t column;
    int64_t began_ns;
    uint64_t told;       /* the table's times that it counts among its working variants */
    uint64_t adopted_at; /* its count of trials when its finalists were last taken */
    bool has_ended, was_cut_short, was_fruitful;
} clr_range_search;

/*
 * Ends and begins searches, and keeps the workers supplied. Past `deadline_ns`, they only go on for
 * shapes that nothing serves. Sets *stopped to why there will be no more, or to NULL.
 */
CLR_CHECKED clrec_status clr_range_advance_searches(clr_range_tuning *tuning, int64_t deadline_ns,
                                                    const char **stopped, clrec_error *error);

/* Ends them all, and takes their finalists. Their trials under way still finish. */
CLR_CHECKED clrec_status clr_range_end_searches(clr_range_tuning *tuning, clrec_error *error);

void clr_range_clear_searches(clr_range_tuning *tuning);

#endif
