/*
 * Finds where a selector's tree should divide a set of shapes, so that the same variants do well
 * throughout each part. It asks about a variable, a product or a quotient of two, the product of
 * all, or whether a variable is a multiple of a small power of two.
 */
#ifndef CLR_TUNER_RANGE_FIT_SPLIT_H
#define CLR_TUNER_RANGE_FIT_SPLIT_H

#include "tuner/range/fit/leaf.h"

/*
 * Reorders the points so that those for which the condition holds come first, appends the condition
 * as an expression, and returns their number. 0 if there is no split that leaves each part a listed
 * shape or `min_count` points.
 */
size_t clr_split(const clr_range_table *table, clr_fit_point *points, size_t count,
                 size_t variant_count, size_t min_count, clr_text *condition);

#endif
