/* A trial: what became of one variant, for one shape on one model of device. */
#ifndef CLR_MANAGE_JOURNAL_TRIAL_H
#define CLR_MANAGE_JOURNAL_TRIAL_H

#include "records/device/identity.h"

typedef enum clr_outcome {
    CLR_TRIAL_OK,
    CLR_TRIAL_REJECTED, /* broke a device limit or the launch geometry */
    CLR_TRIAL_BUILD_FAILED,
    CLR_TRIAL_LAUNCH_FAILED,
    CLR_TRIAL_WRONG_RESULT,
    CLR_TRIAL_TIMED_OUT,
    CLR_TRIAL_CRASHED,
    CLR_TRIAL_TOO_SLOW, /* cut short, unchecked, for being far slower than the best */
    CLR_OUTCOME_COUNT
} clr_outcome;

/* "ok", "rejected", "build_failed" and so on. */
const char *clr_outcome_name(clr_outcome outcome);
bool clr_outcome_parse(const char *name, clr_outcome *outcome);

/* Owns nothing. */
typedef struct clr_trial {
    clr_digest op_key;
    const clr_identity *identity;
    const json_t *shape; /* complete */
    const json_t *params;
    clr_outcome outcome;
    int64_t time_ns, spread_ns; /* OK: the median and half the interquartile range */
    int64_t launches;           /* how many were timed */
    int64_t build_ns;           /* 0 if another trial paid for the build */
    int64_t limit_ns;           /* TIMED_OUT and TOO_SLOW: the limit that it ran into */
    int64_t ended_ns;           /* since 1970 */
    int64_t elapsed_ns;         /* since its run began */
    const char *message;        /* a failure's cause or build log; may be NULL */
} clr_trial;

#endif
