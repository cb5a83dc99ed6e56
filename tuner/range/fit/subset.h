/*
 * Picks the few binaries of a table that together lose the least over its shapes, and of their
 * launches those that are worth having. It adds greedily and then tries exchanges, which comes
 * close to the best subset at a small cost.
 */
#ifndef CLR_TUNER_RANGE_FIT_SUBSET_H
#define CLR_TUNER_RANGE_FIT_SUBSET_H

#include "tuner/range/fit/table.h"

/*
 * Sets each row's `is_kept`. The row `general` is always kept. With `narrow`, only rows that are
 * kept already stay in the running.
 */
void clr_subset_choose(clr_range_table *table, size_t general, size_t max_binaries, bool narrow);

#endif
