/*
 * Reads the file of --shapes as spreadsheets save it: a column for each shape variable that is not
 * to keep its default, and optionally one named `weight`. A column without a name or with text in
 * it, such as a layer's name, is skipped. Any other is an error, since it may be a misspelt
 * variable.
 */
#ifndef CLR_TUNER_RANGE_SHAPES_SHAPE_CSV_H
#define CLR_TUNER_RANGE_SHAPES_SHAPE_CSV_H

#include "records/op/op.h"

/* Appends {"shape", "weight"} to `rows` for each row. An error names the line and the column. */
CLR_CHECKED clrec_status clr_shape_csv_parse(const clr_op *op, const char *bytes, size_t size,
                                             json_t *rows, clrec_error *error);

/* The same for a file. */
CLR_CHECKED clrec_status clr_shape_csv_load(const clr_op *op, const char *path, json_t *rows,
                                            clrec_error *error);

#endif
