/*
 * A finalist is a variant that may become a record: one of a search's fastest, or the one that a
 * build asks for. This module gets its binaries, from the store or by building it. finalist_check.h
 * then checks and times those same bytes, and they are what is published.
 */
#ifndef CLR_TUNER_SESSION_FINALIST_H
#define CLR_TUNER_SESSION_FINALIST_H

#include "tuner/measure/samples.h"
#include "tuner/session/binary_cache.h"
#include "tuner/session/problem.h"

typedef struct clr_finalist {
    const clr_problem *problem;
    json_t *params;
    double search_ns; /* its time in the search; 0 for none */
    bool resumed;     /* that time comes from an earlier run's journal */
    clr_digest build_key;
    json_t *code_keys; /* an array with its launch's clr_launch_code_key */

    clr_binaries binaries;
    bool assembled;    /* a cubin was asked for */
    bool rebuilt;      /* from source, after the search */
    clr_digest loaded; /* the key under which the finals worker holds its program */
    clr_outcome outcome;
    clr_cause cause;
    char *message;
    clr_samples samples;     /* from the interleaved timing */
    json_t *checks, *passed; /* for the record's members of those names; may be NULL */
    json_t *resources;       /* of its binary, as in manage/journal/resources.h; may be NULL */
} clr_finalist;

/* Keeps a reference to `params`. */
CLR_CHECKED clrec_status clr_finalist_init(clr_finalist *finalist, const clr_problem *problem,
                                           const json_t *params, clrec_error *error);
void clr_finalist_clear(clr_finalist *finalist);

/* Reads its binaries from the store, unless it has them. */
void clr_finalist_fetch(clr_session *session, clr_finalist *finalist);

/* A job for the finals worker that makes a cubin of its PTX, or NULL if it needs none. */
clr_job *clr_finalist_cubin_job(clr_session *session, clr_finalist *finalist);
void clr_finalist_take_cubin(clr_finalist *finalist, clr_job *assembly);

/* Fetches each one's binaries, and builds from source, in parallel, those that have none. */
CLR_CHECKED clrec_status clr_finalists_ensure_binaries(clr_session *session,
                                                       clr_finalist *finalists, size_t count,
                                                       clrec_error *error);

/* Throws its binaries away and builds it from source. */
CLR_CHECKED clrec_status clr_finalist_rebuild(clr_session *session, clr_finalist *finalist,
                                              clrec_error *error);

#endif
