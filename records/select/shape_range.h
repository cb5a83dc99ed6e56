/*
 * A range of shapes, as a store spells it: an object that gives each of an operation's variables
 * either {"from": LOW, "to": HIGH}, with both ends included, or one fixed value. Selectors hold
 * one, and so do the notes of their records. The library, the tuner and manage/ all read it here.
 */
#ifndef CLR_RECORDS_SELECT_SHAPE_RANGE_H
#define CLR_RECORDS_SELECT_SHAPE_RANGE_H

#include "records/base/text.h"

#include <jansson.h>
#include <stdint.h>

/* False if `member`, which is one variable's, is a fixed value. */
bool clr_range_bounds(const json_t *member, int64_t *low, int64_t *high);

/*
 * How far the shape lies outside: the product of the ratios to the nearest ends, and so 1 within.
 * A variable that the shape leaves out counts as within, and one that the range lacks as very far.
 */
double clr_range_distance(const json_t *range, const json_t *shape);

/* The logarithm of how many shapes it holds. */
double clr_range_breadth(const json_t *range);

/* Appends it as the command line has it: "m=1..8192,n=64". */
void clr_range_describe(clr_text *out, const json_t *range);

#endif
