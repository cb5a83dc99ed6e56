/* A plan at one shape: all that the public getters return, worked out once. */
#ifndef CLR_LOAD_SHAPED_H
#define CLR_LOAD_SHAPED_H

#include "records/load/code.h"

typedef struct clr_shaped {
    clr_candidate candidate;
    clr_code *code; /* the plan's */

    clrec_info info;
    clrec_step *steps;
    clrec_arg *args;
    clrec_variable *variables;     /* the shape's, then the parameters */
    struct clr_binding **bindings; /* the plan's; one for each argument */
    clr_arena arena;

    /* For clr_memory. */
    json_t *asked;
    uint64_t hash, last_used;
    struct clr_shaped *next;
} clr_shaped;

/* On success, takes over the candidate and zeroes it. The bindings are left for the caller. */
CLR_CHECKED clrec_status clr_shaped_create(clr_candidate *candidate, clr_code *code,
                                           const char *reason, clr_shaped **shaped,
                                           clrec_error *error);
void clr_shaped_destroy(clr_shaped *shaped);

#endif
