/*
 * The table of a range tuning: a row for each variant, a column for each sampled shape, and in each
 * cell what is known of that variant there. Most cells are never timed. The tuning fills the table,
 * and the other files of this folder make a selector of it. They read nothing else, so they can be
 * tested on a made-up table without a device.
 */
#ifndef CLR_TUNER_RANGE_FIT_TABLE_H
#define CLR_TUNER_RANGE_FIT_TABLE_H

#include "records/select/grid.h"

enum { CLR_MAX_RANGE_AXES = 16, CLR_NEIGHBOURS = 10 };

/* A variable that the range lets vary. */
typedef struct clr_range_axis {
    const char *name;
    int64_t low, high;
} clr_range_axis;

typedef struct clr_column {
    json_t *shape;                    /* with every variable */
    double sizes[CLR_MAX_RANGE_AXES]; /* its value on each axis */
    double weight;
    bool is_listed;   /* the user named this very shape */
    bool is_held_out; /* it only scores the selector, and has no say in it */
    double best_ns;   /* among the rows that are not banned; 0 until one is timed */
    uint32_t neighbours[CLR_NEIGHBOURS]; /* the nearest other columns */
    size_t neighbour_count;
} clr_column;

typedef enum clr_cell_state {
    CLR_CELL_UNKNOWN,
    CLR_CELL_INVALID, /* the spec or the binary's defines keep the variant from this shape */
    CLR_CELL_VALID,
    CLR_CELL_ASKED, /* being timed, or it could not be */
    CLR_CELL_TIMED
} clr_cell_state;

typedef struct clr_cell {
    uint64_t launch; /* from VALID on: equal for two rows of a binary that launch alike here */
    float grid[CLR_GRID_FACT_COUNT];
    float time_ns;
    uint8_t state;
    bool is_too_long; /* for --max-launch-ms; it stays ASKED */
} clr_cell;

typedef struct clr_row {
    json_t *params;
    size_t binary;  /* rows that differ only in their launch share one */
    bool is_banned; /* it has failed somewhere, or cannot be built */
    bool is_kept;   /* the selector may choose it */
    clr_cell *cells;
    size_t cell_count;
} clr_row;

typedef struct clr_range_table {
    clr_range_axis axes[CLR_MAX_RANGE_AXES];
    size_t axis_count;
    clr_column *columns;
    size_t column_count;
    size_t used_count; /* only the first so many columns are timed and fitted */
    clr_row *rows;
    size_t row_count, binary_count;
} clr_range_table;

/* Both keep a reference to the JSON. The pointer lasts until the next is added. */
clr_column *clr_table_add_column(clr_range_table *table, json_t *shape, double weight);
clr_row *clr_table_add_row(clr_range_table *table, json_t *params, size_t binary);

/* Lets the first `count` columns be used, and finds the neighbours of those that are new. */
void clr_table_use(clr_range_table *table, size_t count);

/* For writing, which may move the row's other cells. */
clr_cell *clr_table_cell(clr_range_table *table, size_t row, size_t column);

static inline clr_cell clr_table_get(const clr_range_table *table, size_t row, size_t column)
{
    const clr_row *self = &table->rows[row];
    return column < self->cell_count ? self->cells[column] : (clr_cell){0};
}

void clr_table_set_time(clr_range_table *table, size_t row, size_t column, double time_ns);
void clr_table_ban(clr_range_table *table, size_t row);

/* The square of the distance between two columns, counted in doublings along each axis. */
double clr_table_distance(const clr_range_table *table, const clr_column *a, const clr_column *b);

/* Whether the column has a say in the selector. */
bool clr_column_is_fitted(const clr_column *column);

/* What a shape costs if no variant serves it. */
#define CLR_UNCOVERED_LOSS 20.0

/*
 * What it costs to choose this cell: about the share of time lost against the column's best, and
 * more than that for a cliff. One that was never timed is taken to be poor.
 */
double clr_table_loss(const clr_range_table *table, size_t row, size_t column);

/* Appends the timed cells as CSV: the shape, the parameters, and time_ns. */
void clr_table_write_csv(const clr_range_table *table, clr_text *out);

void clr_table_clear(clr_range_table *table);

#endif
