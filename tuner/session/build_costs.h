/*
 * What builds have cost in this tuning, alone and in shared programs, and from that how many
 * variants the next program should have. It is plain arithmetic, for shared_builds.c.
 *
 * Sharing saves the compiler's fixed cost, which is most of a small kernel's and little of a large
 * one's. So one small program is tried, and larger ones follow only while they clearly pay.
 */
#ifndef CLR_TUNER_SESSION_BUILD_COSTS_H
#define CLR_TUNER_SESSION_BUILD_COSTS_H

#include <stddef.h>

/* A zeroed struct has seen nothing. */
typedef struct clr_build_costs {
    size_t alone_count;
    double alone_ns;
    size_t programs_begun, programs_ended; /* shared ones */
    size_t programs_failed;
    size_t members_served; /* which needed no build of their own after all */
    double shared_ns;      /* with the failed builds that count */
} clr_build_costs;

/* A few bad variants must not end the sharing, so the time of the first failures is not counted. */
void clr_build_costs_note_failure(clr_build_costs *costs, double lost_ns);

/* 1 means that variants are built alone. */
size_t clr_build_costs_program_size(const clr_build_costs *costs, size_t worker_count,
                                    double trials_left);

/* How long a shared build may take before it counts as hung. */
double clr_build_costs_limit_ns(const clr_build_costs *costs, size_t member_count);

#endif
