/*
 * A space is the set of an operation's variants that meet its constraints, for one shape and one
 * device. This module counts it, says what each constraint and limit rejects, and presents it to a
 * search as a clr_domain. Tuning sessions and `cltuner space` call it. No kernel is built.
 *
 * The valid points are kept as a decision diagram and never as a list, so the cost does not follow
 * the size of the space. Where an exact count would cost too much it is estimated, but samples are
 * still uniform and valid.
 *
 * An error in a constraint, such as a division by zero, counts only at a point that nothing else
 * rejects. So ["X % Y == 0", "Y > 0"] works in either order. Within one constraint Python's order
 * holds. The same goes for work sizes and the sizes of arguments when limits apply.
 */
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
 * Like clr_space_create, with the caller's budget for an exact count. Past it, the count is an
 * estimate. The budget is in steps of a few nanoseconds and not in time, so that every machine gets
 * the same counts and samples. The usual one is about half a second.
 */
#define CLR_SPACE_USUAL_BUDGET (INT64_C(1) << 26)
CLR_CHECKED clrec_status clr_space_create_within(const clr_op *op, const json_t *shape,
                                                 const json_t *hw, const clr_limits *limits,
                                                 int64_t budget, clr_space **space,
                                                 clrec_error *error);
void clr_space_destroy(clr_space *space);

const clr_domain *clr_space_domain(const clr_space *space);

/*
 * How many variants one constraint or limit rejects. A variant that breaks several counts once, for
 * the first that is checked (see clr_rules_sort).
 */
typedef struct clr_rejection {
    clr_limit limit;  /* CLR_LIMIT_NONE for a constraint */
    const char *text; /* the constraint, or the limit's name */
    double variants;
    bool estimated;
} clr_rejection;

/* Gives the constraints in the spec's order, then the limits if any apply. Returns their number. */
size_t clr_space_rejections(const clr_space *space, const clr_rejection **rejections);

/* For an empty space, appends which constraint or limit emptied it. */
void clr_space_why_empty(clr_space *space, clr_text *why);

#endif
