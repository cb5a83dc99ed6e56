/*
 * The range job: one tuning for many shapes. It is a job of a session like those of session.h, and
 * the header of this folder that tools/ includes. state.h says how the work is divided.
 */
#ifndef CLR_TUNER_RANGE_RANGE_JOB_H
#define CLR_TUNER_RANGE_RANGE_JOB_H

#include "tuner/range/shapes/shape_set.h"
#include "tuner/session/session.h"

enum { CLR_DEFAULT_MAX_BINARIES = 16, CLR_DEFAULT_RANGE_TIME_LIMIT_S = 120 };

/* Zero is the default for the last two members. */
typedef struct clr_range_job {
    /* Its `shapes` are not read. Its time limit is for the whole job, and its budget for each
     * search. */
    clr_tune_job tune;
    const json_t *sets;  /* from clr_shape_sets_read */
    size_t max_binaries; /* for each set */
    clr_text *times;     /* gets every time that was taken, as CSV */
} clr_range_job;

/*
 * Publishes a few records and a selector for each set. There is one result for each model and set:
 * a tuning's summary with "range" and "coverage". Its "best" is null if no variant works.
 */
CLR_CHECKED clrec_status clr_session_tune_range(clr_session *session, const clr_range_job *job,
                                                clrec_error *error);

#endif
