/* A plan at one shape: all that the public getters return, worked out once. */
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

    /* For clr_shape_cache. */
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
