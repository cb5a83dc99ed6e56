/*
 * An environment: the values of an operation's variables for one shape, one device (hw.*) and one
 * variant. Expressions are evaluated against it, and launch.h turns it into sizes. The shape and
 * the device are fixed at creation, and the parameters may be changed at any time. Use it from one
 * thread at a time.
 */
#ifndef CLR_RECORDS_OP_ENV_H
#define CLR_RECORDS_OP_ENV_H

#include "records/op/op.h"

typedef struct clr_env {
    const clr_op *op; /* must outlive this */
    clr_value *slots;
    clr_value *params; /* into `slots`; callers may assign these directly */
    clr_value *index;  /* into `slots`: `i` */
    json_t *shape;     /* every variable: the values given, else the defaults */
    json_t *hw;        /* the values read, in hw.json's layout: enough to create this again */
    clr_arena arena, param_arena;
    clr_arena scratch; /* for evaluation; any function here may reset it */
} clr_env;

/*
 * `shape` may be NULL or partial; an unknown name in it is an error. `hw` is hw.json, and may be
 * NULL if no expression reads it. The parameters start as None.
 */
CLR_CHECKED clrec_status clr_env_create(const clr_op *op, const json_t *shape, const json_t *hw,
                                        clr_env **env, clrec_error *error);
void clr_env_destroy(clr_env *env);

/* `params` must name every parameter and nothing else. The values need not be in their lists. */
CLR_CHECKED clrec_status clr_env_set_params(clr_env *env, const json_t *params, clrec_error *error);

/* A new object, in the spec's order, or NULL without memory. */
json_t *clr_env_params_json(const clr_env *env);

/*
 * Sets *broken to the first constraint that is false, or NULL. One that cannot be evaluated is an
 * error only if none is false.
 */
CLR_CHECKED clrec_status clr_env_check(clr_env *env, const clr_expr **broken, clrec_error *error);

/* Evaluates an expression that must give a number. */
CLR_CHECKED clrec_status clr_env_number(clr_env *env, const clr_expr *expr, double *number,
                                        clrec_error *error);

#endif
