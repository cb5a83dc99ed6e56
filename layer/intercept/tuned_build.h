/*
 * The tuned rules that apply to one build, with their plans. tuned_launch.c makes and uses them,
 * and build_state.c destroys them with the build. The list only grows while the build has kernels.
 */
#ifndef CLR_LAYER_INTERCEPT_TUNED_BUILD_H
#define CLR_LAYER_INTERCEPT_TUNED_BUILD_H

#include "layer/intercept/objects.h"
#include "layer/intercept/tuned_rules.h"
#include "records/load/plan.h"

#include <stdatomic.h>

/* The rules for one build on each device that it has been launched on, with their plans. */
typedef struct clr_tuned_build clr_tuned_build;

/* A rule in the context of one program. */
typedef struct clr_bound_rule {
    clr_tuned_rule *rule;
    atomic_flag in_use; /* a plan serves one thread at a time; this guards the rest */
    clrec_plan *plan;   /* of a replacement, made at its first launch */
    bool is_broken, has_temps;
    cl_event last_run; /* kept only with temps */
    cl_command_queue last_queue;
} clr_bound_rule;

struct clr_tuned_build {
    clr_tuned_build *next;
    cl_device_id device;
    size_t count;
    clr_bound_rule rules[];
};

/* Accepts NULL. */
void clr_tuned_build_destroy(clr_tuned_build *tuned);

#endif
