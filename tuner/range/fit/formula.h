/*
 * Fits a formula to one variant's times: a sum of a few terms, each a positive constant times some
 * of the shape's variables and facts of the grid. For a tiled matrix product it finds terms such as
 * `k * grid.waves / grid.z` by itself. Terms like these stay true far from the timed shapes, and
 * follow the steps at a tile's or a wave's edge, which no neighbouring shape shows.
 */
#ifndef CLR_TUNER_RANGE_FIT_FORMULA_H
#define CLR_TUNER_RANGE_FIT_FORMULA_H

#include "tuner/range/fit/table.h"

enum { CLR_MAX_TERMS = 6 };

typedef struct clr_term {
    int8_t powers[CLR_MAX_RANGE_AXES]; /* -1, 0 or 1 */
    size_t grid_factor;                /* an index into formula.c's list */
    double constant;
} clr_term;

typedef struct clr_formula {
    clr_term terms[CLR_MAX_TERMS];
    size_t count;
} clr_formula;

/* To the row's timed cells in the columns that are not held out. */
clr_formula clr_formula_fit(const clr_range_table *table, size_t row);

/* In nanoseconds. The cell must be valid. */
double clr_formula_predict(const clr_formula *formula, const clr_range_table *table, size_t row,
                           size_t column);

/* Appends it as an expression. */
void clr_formula_write(const clr_formula *formula, const clr_range_table *table, clr_text *out);

#endif
