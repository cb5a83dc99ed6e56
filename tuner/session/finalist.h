/* A variant on its way to a record: its binaries, their proof, and its final time. */
#ifndef CLR_TUNER_SESSION_FINALIST_H
#define CLR_TUNER_SESSION_FINALIST_H

#include "tuner/measure/samples.h"
#include "tuner/session/binary_cache.h"

typedef struct clr_finalist {
    const clr_problem *problem;
    json_t *params;
    double search_ns; /* its time in the search; 0 for none */
    bool resumed;     /* that time is an earlier run's */
    clr_digest build_key;
    json_t *code_keys; /* an array with its launch's clr_launch_code_key */

    clr_binaries binaries;
    bool assembled;    /* a cubin was asked for */
    bool rebuilt;      /* from source, after the search */
    clr_digest loaded; /* the judge's name for its program */
    clr_outcome outcome;
    char *message;
    clr_samples samples; /* from the duel */
} clr_finalist;

/* Whether the failure is the spec's: its arguments or a kernel's name do not fit the source. */
bool clr_is_mismatch(clr_outcome outcome, const char *message);

/* Keeps a reference to `params`. */
CLR_CHECKED clrec_status clr_finalist_init(clr_finalist *finalist, const clr_problem *problem,
                                           const json_t *params, clrec_error *error);
void clr_finalist_clear(clr_finalist *finalist);

/* Reads its binaries from the store, unless it has them. */
void clr_finalist_fetch(clr_session *session, clr_finalist *finalist);

/* A job for the judge that makes a cubin of its PTX, or NULL if it needs none. */
clr_job *clr_finalist_assembly(clr_session *session, clr_finalist *finalist);
void clr_finalist_take_cubin(clr_finalist *finalist, clr_job *assembly);

/* Builds those from source that have no binary, side by side. */
CLR_CHECKED clrec_status clr_finalists_supply(clr_session *session, clr_finalist *finalists,
                                              size_t count, clrec_error *error);

/* Throws its binaries away and builds it from source. */
CLR_CHECKED clrec_status clr_finalist_rebuild(clr_session *session, clr_finalist *finalist,
                                              clrec_error *error);

/*
 * Has the judge load its best binary and check the result, and sets `outcome`. A binary that does
 * not work gives way to the next, and the last to the source.
 */
CLR_CHECKED clrec_status clr_finalist_check(clr_session *session, clr_finalist *finalist,
                                            clrec_error *error);

/* Proves the portable binary behind a native one, and drops whichever of the two is unfit. */
CLR_CHECKED clrec_status clr_finalist_check_fallback(clr_session *session, clr_finalist *finalist,
                                                     clrec_error *error);

/* Times those that were proved right, in turns. One that dies in it is out, and the rest go again.
 */
CLR_CHECKED clrec_status clr_finalists_time(clr_session *session, clr_finalist *finalists,
                                            size_t count, clrec_error *error);

#endif
