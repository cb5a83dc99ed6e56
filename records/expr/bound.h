/* What an integer expression can come to while some of its variables are still open. */
#ifndef CLR_RECORDS_EXPR_BOUND_H
#define CLR_RECORDS_EXPR_BOUND_H

#include "records/expr/expr.h"

typedef struct clr_bound {
    int64_t low, high;
    /*
     * A hash of how the value, less `low`, depends on the open variables; 0 if it does not. So
     * a + b + c has one shape for all a and b, and one `low` for those with the same sum.
     */
    uint64_t shape;
} clr_bound;

/*
 * A slot is open if its entry in `open` has a shape, which must differ from slot to slot; the
 * others have their values in `slots`. Give `low` above `high` for one that may be no integer. True
 * means that no choice within the bounds gives an error, or a result outside *bound. False means
 * that it cannot tell. Adds the work done to *steps.
 */
bool clr_expr_bound(const clr_expr *expr, const clr_value *slots, const clr_bound *open,
                    clr_bound *bound, uint64_t *steps);

#endif
