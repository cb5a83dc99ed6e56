#include "tuner/range/fit/table.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double UNTIMED_RATIO = 2.5, MAX_RATIO = 10;

clr_column *clr_table_add_column(clr_range_table *table, json_t *shape, double weight)
{
    table->columns = clr_grow(table->columns, table->column_count, sizeof *table->columns);
    clr_column *column = &table->columns[table->column_count++];
    *column = (clr_column){.shape = json_incref(shape), .weight = weight};
    for (size_t i = 0; i < table->axis_count; i++)
        column->sizes[i] = json_number_value(json_object_get(shape, table->axes[i].name));
    return column;
}

clr_row *clr_table_add_row(clr_range_table *table, json_t *params, size_t binary)
{
    table->rows = clr_grow(table->rows, table->row_count, sizeof *table->rows);
    table->rows[table->row_count] = (clr_row){.params = json_incref(params), .binary = binary};
    table->binary_count = binary < table->binary_count ? table->binary_count : binary + 1;
    return &table->rows[table->row_count++];
}

double clr_table_distance(const clr_range_table *table, const clr_column *a, const clr_column *b)
{
    double sum = 0;
    for (size_t i = 0; i < table->axis_count; i++) {
        double shift = table->axes[i].low < 1 ? 1 - (double)table->axes[i].low : 0;
        double doublings = log2((a->sizes[i] + shift) / (b->sizes[i] + shift));
        sum += doublings * doublings;
    }
    return sum;
}

static void find_neighbours(clr_range_table *table, size_t index)
{
    clr_column *column = &table->columns[index];
    double distances[CLR_NEIGHBOURS] = {0};
    for (size_t other = 0; other < table->used_count; other++) {
        double distance = clr_table_distance(table, column, &table->columns[other]);
        size_t place = column->neighbour_count;
        if (other == index || (place == CLR_NEIGHBOURS && distance >= distances[--place]))
            continue;
        column->neighbour_count = place + 1;
        for (; place && distances[place - 1] > distance; place--) {
            distances[place] = distances[place - 1];
            column->neighbours[place] = column->neighbours[place - 1];
        }
        distances[place] = distance;
        column->neighbours[place] = (uint32_t)other;
    }
}

void clr_table_use(clr_range_table *table, size_t count)
{
    size_t first = table->used_count;
    table->used_count = count < table->column_count ? count : table->column_count;
    for (size_t i = first; i < table->used_count; i++)
        find_neighbours(table, i);
}

clr_cell *clr_table_cell(clr_range_table *table, size_t row, size_t column)
{
    clr_row *self = &table->rows[row];
    if (column >= self->cell_count) {
        size_t count = column < table->used_count ? table->used_count : column + 1;
        self->cells = clr_must(realloc(self->cells, count * sizeof *self->cells));
        memset(self->cells + self->cell_count, 0, (count - self->cell_count) * sizeof *self->cells);
        self->cell_count = count;
    }
    return &self->cells[column];
}

static void offer_best(clr_column *column, double time_ns)
{
    if (column->best_ns <= 0 || time_ns < column->best_ns)
        column->best_ns = time_ns;
}

void clr_table_set_time(clr_range_table *table, size_t row, size_t column, double time_ns)
{
    clr_cell *cell = clr_table_cell(table, row, column);
    cell->state = CLR_CELL_TIMED;
    cell->time_ns = (float)time_ns;
    if (!table->rows[row].is_banned)
        offer_best(&table->columns[column], cell->time_ns);
}

void clr_table_ban(clr_range_table *table, size_t row)
{
    table->rows[row].is_banned = true;
    table->rows[row].is_kept = false;
    for (size_t column = 0; column < table->rows[row].cell_count; column++) {
        clr_cell own = clr_table_get(table, row, column);
        if (own.state != CLR_CELL_TIMED || own.time_ns > table->columns[column].best_ns)
            continue;
        table->columns[column].best_ns = 0;
        for (size_t other = 0; other < table->row_count; other++) {
            clr_cell cell = clr_table_get(table, other, column);
            if (cell.state == CLR_CELL_TIMED && !table->rows[other].is_banned)
                offer_best(&table->columns[column], cell.time_ns);
        }
    }
}

bool clr_column_is_fitted(const clr_column *column)
{
    return !column->is_held_out && column->best_ns > 0;
}

double clr_table_loss(const clr_range_table *table, size_t row, size_t column)
{
    clr_cell cell = clr_table_get(table, row, column);
    if (cell.state == CLR_CELL_INVALID || cell.is_too_long)
        return CLR_UNCOVERED_LOSS;
    double ratio = cell.state == CLR_CELL_TIMED ? cell.time_ns / table->columns[column].best_ns
                                                : UNTIMED_RATIO;
    double lost = log(fmin(ratio, MAX_RATIO));
    return lost + lost * lost;
}

/* Text is quoted, and gets an apostrophe if a spreadsheet would take it for a formula. */
static void write_value(clr_text *out, const json_t *value)
{
    char *dumped = clr_must(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
    const char *text = json_is_string(value) ? json_string_value(value) : dumped;
    if (json_is_string(value) || json_is_array(value)) {
        clr_text_add(out, *text && strchr("=+-@\t\r", *text) ? "\"'" : "\"");
        for (; *text; text++)
            clr_text_append(out, *text == '"' ? "\"\"" : text, 1 + (*text == '"'));
        text = "\"";
    }
    clr_text_printf(out, "%s,", text);
    free(dumped);
}

/* In the order of the keys of `order`. Without `values`, it writes those keys. */
static void write_fields(clr_text *out, json_t *order, const json_t *values)
{
    const char *name;
    json_t *unused;
    json_object_foreach (order, name, unused) {
        if (values)
            write_value(out, json_object_get(values, name));
        else
            clr_text_printf(out, "%s,", name);
    }
}

void clr_table_write_csv(const clr_range_table *table, clr_text *out)
{
    if (table->row_count && !out->size) {
        write_fields(out, table->columns[0].shape, NULL);
        write_fields(out, table->rows[0].params, NULL);
        clr_text_add(out, "time_ns\n");
    }
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t column = 0; column < table->rows[row].cell_count; column++) {
            clr_cell cell = clr_table_get(table, row, column);
            if (cell.state != CLR_CELL_TIMED || table->rows[row].is_banned)
                continue;
            write_fields(out, table->columns[0].shape, table->columns[column].shape);
            write_fields(out, table->rows[0].params, table->rows[row].params);
            clr_text_printf(out, "%.0f\n", cell.time_ns);
        }
    }
}

void clr_table_clear(clr_range_table *table)
{
    for (size_t i = 0; i < table->column_count; i++)
        json_decref(table->columns[i].shape);
    for (size_t i = 0; i < table->row_count; i++) {
        json_decref(table->rows[i].params);
        free(table->rows[i].cells);
    }
    free(table->columns);
    free(table->rows);
    *table = (clr_range_table){0};
}
