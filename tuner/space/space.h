/* The variants of an operation that meet its constraints, for one shape and one device. */
#ifndef CLR_TUNER_SPACE_SPACE_H
#define CLR_TUNER_SPACE_SPACE_H

#include "records/op/launch.h"
#include "tuner/space/domain.h"

typedef struct clr_space clr_space;

/*
 * With `limits`, variants that break one are left out too. The axes are the operation's parameters,
 * in order. `op` must outlive the space. An empty space is no failure.
 */
CLR_CHECKED clrec_status clr_space_create(const clr_op *op, const json_t *shape, const json_t *hw,
                                          const clr_limits *limits, clr_space **space,
                                          clrec_error *error);

/*
 * The same with the caller's budget for an exact count, past which it settles for an estimate. The
 * unit is a step of a few nanoseconds and not a time, so every machine comes to the same space.
 */
#define CLR_SPACE_USUAL_BUDGET (INT64_C(1) << 26)
CLR_CHECKED clrec_status clr_space_create_within(const clr_op *op, const json_t *shape,
                                                 const json_t *hw, const clr_limits *limits,
                                                 int64_t budget, clr_space **space,
                                                 clrec_error *error);
void clr_space_destroy(clr_space *space);

const clr_domain *clr_space_domain(const clr_space *space);

/* A variant that breaks several constraints or limits counts once, for the first one checked. */
typedef struct clr_rejection {
    clr_limit limit;  /* CLR_LIMIT_NONE for a constraint */
    const char *text; /* the constraint, or the limit's name */
    double variants;
    bool estimated;
} clr_rejection;

/* The constraints in the spec's order, and then the limits if there are any. */
size_t clr_space_rejections(const clr_space *space, const clr_rejection **rejections);

/* For an empty space, appends which constraint or limit emptied it. */
void clr_space_why_empty(clr_space *space, clr_text *why);

#endif
