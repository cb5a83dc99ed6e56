/*
 * Reads which shapes a range tuning is for: ranges such as m=1..8192, and lists from a CSV file.
 * It needs no device, so a mistake is refused before anything starts.
 *
 * A *shape set* is {"range": ..., "listed": [{"shape": ..., "weight": ...}]}, and gets one
 * selector. The range is that of records/select/shape_range.h. For a list, it is the least that
 * holds them all.
 */
#ifndef CLR_TUNER_RANGE_SHAPES_SHAPE_SET_H
#define CLR_TUNER_RANGE_SHAPES_SHAPE_SET_H

#include "records/op/op.h"

/* Whether any of an array of --shape objects has a LOW..HIGH. */
bool clr_shapes_have_range(const clr_op *op, const json_t *shapes);

/*
 * Makes a new array of sets. Each of `shapes` with a range is one. The others and the rows of the
 * file are listed together, unless they differ in a variable that is no integer. Either may be
 * NULL.
 */
CLR_CHECKED clrec_status clr_shape_sets_read(const clr_op *op, const json_t *shapes,
                                             const char *csv_path, json_t **sets,
                                             clrec_error *error);

#endif
