/*
 * Puts the search's jobs for cheap kernels together, so that one program serves many of them.
 * propose.c hands every new job to it, and build_costs.h says when that pays.
 *
 * A shared program can only show that a variant works, and how fast. A variant with any other
 * result there gets its own job after all, and only that decides. So none is blamed for a
 * neighbour. The program's binary is never read, and the finals build their variants alone.
 */
#ifndef CLR_TUNER_SESSION_SHARED_BUILDS_H
#define CLR_TUNER_SESSION_SHARED_BUILDS_H

#include "tuner/session/tuning.h"

/* Takes over a job of clr_tuning_create_job, and submits it or holds it for a shared program. */
CLR_CHECKED clrec_status clr_shared_builds_add(clr_tuning *tuning, clr_job *job,
                                               clrec_error *error);

/* Submits what is held, if it fills a program or `even_if_few`. */
void clr_shared_builds_flush(clr_tuning *tuning, bool even_if_few);

#endif
