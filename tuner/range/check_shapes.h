/*
 * Lists the shapes at which checks.c tries one binary of a fitted selector, the most telling first.
 * They come from the region in which the selector chooses it, and none is too large to check.
 */
#ifndef CLR_TUNER_RANGE_CHECK_SHAPES_H
#define CLR_TUNER_RANGE_CHECK_SHAPES_H

#include "tuner/range/state.h"

/* So many lead the list, and are checked however late it is. */
enum { CLR_ESSENTIAL_CHECKS = 3 };

/* A new array of {"row", "shape"}. A shape may come twice, or not be valid for its row. */
json_t *clr_range_check_shapes(const clr_range_tuning *tuning, size_t program);

#endif
