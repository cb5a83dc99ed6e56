/*
 * Keeps a shape's times on one scale while the device's speed changes, as it warms up, throttles,
 * or is met again by a resumed run. One variant, the baseline, is timed again and again, and the
 * other variants' times are divided by how much it has changed. Journals and rankings hold those
 * scaled times. This module is the arithmetic; drift_jobs.c takes the readings.
 */
#ifndef CLR_TUNER_SESSION_DRIFT_H
#define CLR_TUNER_SESSION_DRIFT_H

#include "records/base/hash.h"

typedef struct clr_drift {
    double factor;      /* a time now, over the same variant's time at the start */
    double readings[3]; /* the last three; the factor is their median, which ignores a stray one */
    json_t *baseline_variant; /* its parameters, or NULL */
    clr_digest program;
    double search_ns;    /* its time in the search */
    double baseline_ns;  /* its time at the start; 0 before its first reading */
    uint32_t worker;     /* the worker that holds its program */
    int64_t due_ns;      /* when to take the next reading; INT64_MAX while one is under way */
    bool is_unconfirmed; /* the last reading broke with the factor, so another is wanted at once */
    json_t *recent; /* [params, measured_ns] of each trial since the factor was last confirmed */
    bool needs_calibration; /* it has resumed times, and none of them has been taken again */
    bool has_remeasured;    /* the journal has newer times than the ranking */
} clr_drift;

clr_drift clr_drift_none(void);
void clr_drift_clear(clr_drift *drift);

/* NULL `params` leave it with none. The factor stays, and the next baseline carries on from it. */
void clr_drift_set_baseline(clr_drift *drift, json_t *params, const clr_digest *program,
                            double search_ns);

/*
 * Whether a change of clock rate could explain this reading. If not, other work on the machine
 * delayed the baseline, now or the first time, and no time should be scaled by it.
 */
bool clr_drift_is_plausible(const clr_drift *drift, double time_ns);

/* Takes the first reading of a baseline from an earlier run, which alone sets the factor. */
void clr_drift_calibrate(clr_drift *drift, double time_ns);

void clr_drift_note_trial(clr_drift *drift, const json_t *params, double measured_ns);

/*
 * Takes a reading. If the speed has jumped, nobody knows on which side of the jump the recent
 * trials lay. It then returns a new array of the parameters of those that may beat the baseline,
 * else NULL.
 */
json_t *clr_drift_read(clr_drift *drift, double time_ns);

#endif
