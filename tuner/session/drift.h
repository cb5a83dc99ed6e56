/*
 * Corrects for a device whose speed drifts over a long search, as it warms up or throttles. One
 * variant, the baseline, is timed again every few seconds, and the other variants' times are
 * divided by how much it has changed. This module is the arithmetic; background_jobs.c takes the
 * readings. The journal holds uncorrected times.
 */
#ifndef CLR_TUNER_SESSION_DRIFT_H
#define CLR_TUNER_SESSION_DRIFT_H

#include "records/base/hash.h"

typedef struct clr_drift {
    double factor;      /* a time now, over the same variant's time at the start */
    double readings[3]; /* the last three; the factor is their median, which ignores a stray one */
    json_t *baseline_variant; /* its parameters, or NULL */
    clr_digest program;
    double baseline_ns; /* its time at the start; 0 before its first reading */
    uint32_t worker;    /* the worker that holds its program */
    int64_t due_ns;     /* when to take the next reading; INT64_MAX while one is under way */
} clr_drift;

clr_drift clr_drift_none(void);
void clr_drift_read(clr_drift *drift, double time_ns);

/* Forgets the baseline. The factor stays, and the next baseline carries on from it. */
void clr_drift_clear(clr_drift *drift);

#endif
