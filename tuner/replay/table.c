/* Sorts a table's rows, and presents them to a search as a domain. */
#include "tuner/replay/table.h"

#include "support/base/alloc.h"

#include <stdlib.h>
#include <string.h>

static int compare_points(const void *left, const void *right)
{
    const clr_time_table_row *a = left, *b = right;
    for (size_t axis = 0; axis < a->axis_count; axis++)
        if (a->point[axis] != b->point[axis])
            return a->point[axis] < b->point[axis] ? -1 : 1;
    return 0;
}

const clr_time_table_row *clr_time_table_find(const clr_time_table *table, const uint32_t *point)
{
    clr_time_table_row wanted = {.point = (uint32_t *)point,
                                 .axis_count = table->domain.axis_count};
    return bsearch(&wanted, table->rows, table->row_count, sizeof wanted, compare_points);
}

static bool contains(void *context, const uint32_t *point)
{
    return clr_time_table_find(context, point) != NULL;
}

static void at(void *context, uint64_t index, uint32_t *point)
{
    const clr_time_table *table = context;
    memcpy(point, table->rows[index].point, table->domain.axis_count * sizeof *point);
}

static bool sample(void *context, clr_random *random, uint32_t *point)
{
    const clr_time_table *table = context;
    at(context, clr_random_below(random, table->row_count), point);
    return true;
}

typedef struct numbered_value {
    clr_value value;
    uint32_t number;
} numbered_value;

/* Orders numbers by size, and before all strings. */
static int compare_values(const void *left, const void *right)
{
    const clr_value *a = left, *b = right;
    double x = 0, y = 0;
    bool a_is_number = clr_value_number(a, &x), b_is_number = clr_value_number(b, &y);
    if (!a_is_number && !b_is_number)
        return strcmp(a->string, b->string);
    return a_is_number == b_is_number ? (x > y) - (x < y) : b_is_number - a_is_number;
}

static void sort_axis(clr_time_table *table, clr_axis *axis, size_t index)
{
    numbered_value *order = clr_alloc(axis->count, sizeof *order);
    for (uint32_t i = 0; i < axis->count; i++)
        order[i] = (numbered_value){axis->values[i], i};
    qsort(order, axis->count, sizeof *order, compare_values);
    clr_value *values = clr_must(clr_arena_alloc(&table->arena, axis->count, sizeof *values));
    uint32_t *renumbered = clr_alloc(axis->count, sizeof *renumbered);
    for (uint32_t i = 0; i < axis->count; i++) {
        values[i] = order[i].value;
        renumbered[order[i].number] = i;
    }
    for (size_t row = 0; row < table->row_count; row++)
        table->rows[row].point[index] = renumbered[table->rows[row].point[index]];
    axis->values = values;
    free(renumbered);
    free(order);
}

static void drop_repeats(clr_time_table *table)
{
    size_t kept = 1;
    for (size_t i = 1; i < table->row_count; i++) {
        clr_time_table_row *last = &table->rows[kept - 1], *row = &table->rows[i];
        if (compare_points(last, row))
            table->rows[kept++] = *row;
        else if (row->time_ns >= 0 && (last->time_ns < 0 || row->time_ns < last->time_ns))
            last->time_ns = row->time_ns;
    }
    table->repeated = table->row_count - kept;
    table->row_count = kept;
}

void clr_time_table_index(clr_time_table *table, clr_axis *axes, size_t axis_count)
{
    double total = 1;
    for (size_t axis = 0; axis < axis_count; axis++) {
        sort_axis(table, &axes[axis], axis);
        total *= axes[axis].count;
    }
    qsort(table->rows, table->row_count, sizeof *table->rows, compare_points);
    drop_repeats(table);
    table->domain = (clr_domain){.axes = axes,
                                 .axis_count = axis_count,
                                 .total = total,
                                 .valid = (double)table->row_count,
                                 .indexable = table->row_count,
                                 .context = table,
                                 .contains = contains,
                                 .at = at,
                                 .sample = sample};
}

void clr_time_table_clear(clr_time_table *table)
{
    free(table->rows);
    clr_arena_free(&table->arena);
    *table = (clr_time_table){0};
}
