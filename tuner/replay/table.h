/*
 * A table of recorded times, read from CSV, that a search can use as its domain. The file has a
 * column for each parameter and then time_ms, which is empty where a variant failed. Later columns
 * are ignored, unless time_ms is the first. A combination with no row is invalid. `cltuner replay`
 * reads such tables, and `clrecords export --format csv` writes them.
 *
 * Values and rows are sorted, so their order in the file does not change a search.
 */
#ifndef CLR_TUNER_REPLAY_TABLE_H
#define CLR_TUNER_REPLAY_TABLE_H

#include "tuner/space/domain.h"

typedef struct clr_time_table_row {
    uint32_t *point;
    size_t axis_count;
    double time_ns; /* CLR_SEARCH_FAILED for a failure */
} clr_time_table_row;

/* The domain points back to the table, so a table must not be moved or copied. */
typedef struct clr_time_table {
    clr_domain domain; /* a point is valid if it has a row */
    clr_time_table_row *rows;
    size_t row_count;
    size_t repeated; /* rows left out because a faster one has the same parameters */
    clr_arena arena;
} clr_time_table;

/* Read a file, or bytes in memory. Call clr_time_table_clear afterwards, also on failure. */
CLR_CHECKED clrec_status clr_time_table_read(const char *path, clr_time_table *table,
                                             clrec_error *error);
CLR_CHECKED clrec_status clr_time_table_parse(const char *bytes, size_t size, clr_time_table *table,
                                              clrec_error *error);
void clr_time_table_clear(clr_time_table *table);

/* For table_read.c: sorts the axes' values and the rows, drops repeats and fills in the domain. */
void clr_time_table_index(clr_time_table *table, clr_axis *axes, size_t axis_count);

/* NULL if the point has no row. */
const clr_time_table_row *clr_time_table_find(const clr_time_table *table, const uint32_t *point);

#endif
