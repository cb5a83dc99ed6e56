/*
 * Fits one leaf of a selector's tree: which few variants it names for a set of shapes, and by what
 * factor each one's formula is off there. A variant joins the list only if the choice by formula
 * then loses less on the measured times, so a poor formula leaves a leaf with a single variant.
 */
#ifndef CLR_TUNER_RANGE_FIT_LEAF_H
#define CLR_TUNER_RANGE_FIT_LEAF_H

#include "tuner/range/fit/formula.h"

/* Each costs the library the evaluation of a grid and a formula for every new shape. */
enum { CLR_LEAF_SIZE = 4 };

/* One kept variant at one shape. */
typedef struct clr_fit_cell {
    float log_ns;   /* by the formula; infinite if it cannot serve the shape */
    float residual; /* the logarithm of the time over that, less what all variants share here */
    float trust;    /* how much the residual counts; 0 if it was not timed */
    float loss;
} clr_fit_cell;

/* A shape that the selector is fitted to. */
typedef struct clr_fit_point {
    const clr_column *column;
    clr_fit_cell *predictions; /* one for each kept variant */
    double fallback_loss;      /* if none of its leaf's variants serves it */
} clr_fit_point;

/* `rows` and `formulas` are those of the kept variants. Free `predictions` afterwards. */
clr_fit_point clr_fit_point_of(const clr_range_table *table, size_t column, const size_t *rows,
                               const clr_formula *formulas, size_t variant_count);

typedef struct clr_leaf {
    size_t count;
    size_t variants[CLR_LEAF_SIZE];
    double log_factors[CLR_LEAF_SIZE];
    double loss; /* weighted, and summed over the points */
} clr_leaf;

/* `unit_weight` is that of an ordinary sampled shape. */
clr_leaf clr_leaf_fit(const clr_fit_point *points, size_t count, size_t variant_count,
                      double unit_weight);

#endif
