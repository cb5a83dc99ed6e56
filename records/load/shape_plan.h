/*
 * The part of a plan that belongs to one shape: the chosen record, its launch, and the structs that
 * the public getters return. All of it is worked out once, so that switching to a cached shape only
 * sets a pointer. The code and the bindings belong to the plan, whose shapes share them.
 */
#ifndef CLR_RECORDS_LOAD_SHAPE_PLAN_H
#define CLR_RECORDS_LOAD_SHAPE_PLAN_H

#include "records/load/code.h"

typedef struct clr_shape_plan {
    clr_candidate candidate;
    clr_code *code; /* the plan's */

    clrec_info info;
    clrec_step *steps;
    clrec_arg *args;
    clrec_variable *variables;     /* the shape's, then the parameters */
    struct clr_binding **bindings; /* the plan's; one for each argument */
    clr_arena arena;

    /*
     * For clr_shape_cache: the shape as the caller gave it, and the next entry with the same hash.
     */
    json_t *asked;
    uint64_t hash, last_used;
    struct clr_shape_plan *next;
} clr_shape_plan;

/* On success, takes over the candidate and zeroes it. The bindings are left for the caller. */
CLR_CHECKED clrec_status clr_shape_plan_create(clr_candidate *candidate, clr_code *code,
                                               const char *reason, clr_shape_plan **shape_plan,
                                               clrec_error *error);
void clr_shape_plan_destroy(clr_shape_plan *shape_plan);

#endif
