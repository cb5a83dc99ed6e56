/*
 * Draws the shapes that stand for a shape set, and refuses a set that the spec or the device cannot
 * run. A range is sampled evenly on a logarithmic scale, with both aligned and ragged sizes, and
 * with its corners. A list gets a few lightly weighted shapes round each of its own.
 *
 * Any leading part of the sample is spread over the whole set. The same set always gives the same
 * shapes, which is what lets a later run resume from the journal.
 */
#ifndef CLR_TUNER_RANGE_SHAPES_SAMPLE_H
#define CLR_TUNER_RANGE_SHAPES_SAMPLE_H

#include "tuner/range/fit/table.h"
#include "tuner/session/problem.h"

/* What the tuning knows of a column besides its times. */
typedef struct clr_sampled_shape {
    clr_problem problem; /* it becomes a case only if something is checked there */
    clr_launch *data;    /* the sizes of its inputs and outputs */
    double bytes;        /* their sum */
    double flops;        /* 0 if the spec does not tell without a variant */
} clr_sampled_shape;

/* One shape of the spec. CLREC_NOT_FOUND if the spec excludes it, CLREC_BAD_INPUT if too large. */
CLR_CHECKED clrec_status clr_sampled_shape_init(clr_sampled_shape *sampled, const clr_spec *spec,
                                                const json_t *shape, const json_t *hw,
                                                clrec_error *error);
void clr_sampled_shape_clear(clr_sampled_shape *sampled);

/*
 * Sets the table's axes, and adds the listed shapes and up to `count` drawn ones as columns. Among
 * the first `held_out_among` drawn ones, some are held out. *shapes gets an item for each column,
 * and is the caller's to clear after a failure too.
 */
CLR_CHECKED clrec_status clr_sample_shapes(const clr_spec *spec, const json_t *set,
                                           const json_t *hw, size_t count, size_t held_out_among,
                                           clr_range_table *table, clr_sampled_shape **shapes,
                                           clrec_error *error);

#endif
