/*
 * Interval analysis: the range of an integer expression while some of its variables are still
 * *open* (not yet assigned). The tuner uses it to accept or reject whole parts of a search space
 * without visiting them. A bound may be too wide but never too narrow.
 */
#ifndef CLR_RECORDS_EXPR_BOUND_H
#define CLR_RECORDS_EXPR_BOUND_H

#include "records/expr/expr.h"

typedef struct clr_bound {
    int64_t low, high;
    /*
     * A hash of how (value - low) depends on the open variables, or 0 if it does not. It has
     * nothing to do with an operation's shape. With only c open, a + b + c has the same hash for
     * all a and b, and the same `low` for those with the same sum.
     */
    uint64_t shape;
} clr_bound;

/*
 * `open` has an entry for each slot. An open variable's entry has its range and a non-zero `shape`
 * that no other slot shares; set `low` above `high` if it may not be an integer. The other
 * variables take their values from `slots`.
 *
 * Returns true if every choice within the ranges evaluates without error to a value in *bound, and
 * false if that cannot be shown. Adds the work done to *steps.
 */
bool clr_expr_bound(const clr_expr *expr, const clr_value *slots, const clr_bound *open,
                    clr_bound *bound, uint64_t *steps);

#endif
