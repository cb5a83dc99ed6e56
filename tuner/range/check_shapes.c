#include "tuner/range/check_shapes.h"

#include "support/base/alloc.h"

#include <math.h>

/* The share of the time limit that a checked shape's launch may take. The reference takes longer.
 */
static const double MAX_SHARE = 1e-4;

typedef enum wish { RAGGED, SMALLEST, LARGEST, LEAST_ON_AXIS, GREATEST_ON_AXIS } wish;

typedef struct lister {
    const clr_range_tuning *tuning;
    size_t program;
    size_t home; /* stands in if the region has no shape that is small enough */
    size_t home_row;
    json_t *list;
} lister;

static double merit(const lister *self, wish wanted, size_t axis, size_t column)
{
    const clr_range_table *table = &self->tuning->table;
    const double *sizes = table->columns[column].sizes;
    double log_bytes = log(1 + self->tuning->shapes[column].bytes), ragged = 0;
    for (size_t i = 0; i < table->axis_count; i++)
        ragged += (fmod(sizes[i], 2) != 0) + (fmod(sizes[i], 32) != 0) + (sizes[i] > 32);
    switch (wanted) {
    case RAGGED:
        return ragged - log_bytes / 100;
    case SMALLEST:
        return -log_bytes;
    case LARGEST:
        return log_bytes;
    case LEAST_ON_AXIS:
        return -sizes[axis] - log_bytes / 100;
    default:
        return sizes[axis] - log_bytes / 100;
    }
}

/* Returns a new item for the column of the region that fits the wish best. */
static json_t *find(const lister *self, wish wanted, size_t axis)
{
    const clr_range_tuning *tuning = self->tuning;
    size_t found = self->home, found_row = self->home_row;
    double most = -INFINITY;
    for (size_t i = 0; i < tuning->table.used_count; i++) {
        size_t variant = tuning->fitted.choices[i];
        size_t row = variant == SIZE_MAX ? 0 : tuning->fitted.rows[variant];
        if (variant == SIZE_MAX || tuning->table.rows[row].binary != self->program ||
            tuning->shapes[i].bytes > tuning->max_data_bytes ||
            clr_range_expected_ns(tuning, i) > MAX_SHARE * (double)tuning->limit_ns ||
            merit(self, wanted, axis, i) <= most)
            continue;
        most = merit(self, wanted, axis, i);
        found = i;
        found_row = row;
    }
    return clr_must(json_pack("{sIso}", "row", (json_int_t)found_row, "shape",
                              json_copy(tuning->table.columns[found].shape)));
}

/* The region's smallest shape, with one axis at an end of the range. */
static void add_end(const lister *self, size_t axis, int64_t end)
{
    json_t *item = find(self, SMALLEST, 0);
    json_object_set_new(json_object_get(item, "shape"), self->tuning->table.axes[axis].name,
                        json_integer(end));
    json_array_append_new(self->list, item);
}

json_t *clr_range_check_shapes(const clr_range_tuning *tuning, size_t program)
{
    const clr_range_table *table = &tuning->table;
    lister self = {.tuning = tuning, .program = program, .list = clr_must(json_array())};
    for (size_t variant = tuning->fitted.selector.variant_count; variant-- > 0;) {
        if (table->rows[tuning->fitted.rows[variant]].binary == program) {
            self.home = tuning->homes[variant];
            self.home_row = tuning->fitted.rows[variant];
        }
    }
    for (wish wanted = RAGGED; wanted <= LARGEST; wanted++)
        json_array_append_new(self.list, find(&self, wanted, 0));
    for (size_t axis = 0; axis < table->axis_count; axis++) {
        add_end(&self, axis, table->axes[axis].low);
        add_end(&self, axis, table->axes[axis].high);
    }
    for (size_t axis = 0; axis < table->axis_count; axis++) {
        json_array_append_new(self.list, find(&self, LEAST_ON_AXIS, axis));
        json_array_append_new(self.list, find(&self, GREATEST_ON_AXIS, axis));
    }
    return self.list;
}
