/* Fits selectors to the times of a made-up GPU, which has tiles, waves and a split of k. */
#include "tuner/range/fit/fit.h"

#include "records/base/random.h"
#include "tuner/range/fit/formula.h"
#include "tuner/range/fit/subset.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { UNITS = 132, FITTED = 1200, HELD_OUT = 300 };

static const int TILES[][2] = {{32, 32}, {128, 128}, {64, 128}, {64, 64},
                               {16, 64}, {4, 32},    {1, 32}};
static const int SPLITS[] = {1, 4, 16};

/* Every second binary is faster, but needs an n that 4 divides. Row 0 needs nothing. */
static void time_cell(clr_range_table *table, size_t row, size_t column, double noise)
{
    const double *sizes = table->columns[column].sizes;
    size_t binary = table->rows[row].binary;
    const int *tile = TILES[binary / 2];
    clr_cell *cell = clr_table_cell(table, row, column);
    cell->state = CLR_CELL_INVALID;
    if (binary % 2 && fmod(sizes[1], 4) != 0)
        return;
    double x = ceil(sizes[1] / tile[1]), y = ceil(sizes[0] / tile[0]), z = SPLITS[row % 3];
    double waves = ceil(x * y * z / UNITS);
    double step_ns = (tile[0] * tile[1] + 12 * (tile[0] + tile[1])) / (binary % 2 ? 220.0 : 195.0);
    double time_ns = 5000 + sizes[2] / z * hypot(waves * step_ns, 9) +
                     (z > 1) * (6000 + sizes[0] * sizes[1] * z / 400);
    memcpy(cell->grid, (float[]){(float)x, (float)y, (float)z, (float)waves}, sizeof cell->grid);
    clr_table_set_time(table, row, column, time_ns * noise);
}

static json_t *make_table(clr_range_table *table, double noise)
{
    *table = (clr_range_table){.axes = {{"m", 1, 8192}, {"n", 64, 8192}, {"k", 64, 32768}},
                               .axis_count = 3};
    clr_random random = {7};
    for (size_t i = 0; i < FITTED + HELD_OUT; i++) {
        json_t *shape = json_object();
        for (const clr_range_axis *axis = table->axes; axis < table->axes + 3; axis++) {
            json_int_t size =
                llround((double)axis->low *
                        pow((double)axis->high / (double)axis->low, clr_random_unit(&random)));
            json_object_set_new(shape, axis->name,
                                json_integer(i % 2 || size < 8 ? size : size / 8 * 8));
        }
        clr_table_add_column(table, shape, 1)->is_held_out = i >= FITTED;
        json_decref(shape);
    }
    table->used_count = table->column_count;
    for (size_t row = 0; row < 2 * CLR_COUNT(TILES) * CLR_COUNT(SPLITS); row++) {
        json_t *params = json_pack("{si}", "ID", (int)row);
        clr_table_add_row(table, params, row / CLR_COUNT(SPLITS));
        json_decref(params);
        for (size_t i = 0; i < table->column_count; i++)
            time_cell(table, row, i, 1 + (i < FITTED) * noise * (2 * clr_random_unit(&random) - 1));
    }
    return json_pack("{s{sisi}s{sisi}s{sisi}}", "m", "from", 1, "to", 8192, "n", "from", 64, "to",
                     8192, "k", "from", 64, "to", 32768);
}

static double speed_of_choice(const clr_range_table *table, const clr_fitted_selector *fitted,
                              size_t i)
{
    cr_assert_neq(fitted->choices[i], SIZE_MAX);
    clr_cell cell = clr_table_get(table, fitted->rows[fitted->choices[i]], i);
    cr_assert_eq(cell.state, CLR_CELL_TIMED);
    return table->columns[i].best_ns / cell.time_ns;
}

Test(fit, the_choice_at_unseen_shapes_is_near_the_best_despite_noise)
{
    clr_range_table table;
    clr_fitted_selector fitted;
    json_t *range = make_table(&table, 0.03);
    clr_subset_choose(&table, 0, 14, false);
    clr_selector_fit(&table, 0, range, UNITS, &fitted);
    double logs = 0, worst = 1;
    for (size_t i = FITTED; i < table.column_count; i++) {
        logs += log(speed_of_choice(&table, &fitted, i));
        worst = fmin(worst, speed_of_choice(&table, &fitted, i));
    }
    cr_expect_gt(exp(logs / HELD_OUT), 0.98);
    cr_expect_gt(worst, 0.6);
    clr_fitted_selector_clear(&fitted);
    clr_table_clear(&table);
    json_decref(range);
}

Test(fit, few_binaries_include_the_general_one_and_follow_the_weight)
{
    clr_range_table table;
    clr_fitted_selector fitted;
    json_t *range = make_table(&table, 0);
    for (size_t heavy = 0; heavy < 6; heavy++) {
        table.columns[heavy].weight = 1e6;
        table.columns[heavy].is_listed = true;
        clr_subset_choose(&table, 0, 2, false);
        clr_selector_fit(&table, 0, range, UNITS, &fitted);
        cr_expect_eq(fitted.rows[0], 0);
        size_t other = 0;
        for (size_t i = 0; i < fitted.selector.variant_count; i++) {
            size_t binary = table.rows[fitted.rows[i]].binary;
            cr_expect(!binary || !other || binary == other);
            other = binary ? binary : other;
        }
        cr_expect_eq(speed_of_choice(&table, &fitted, heavy), 1);
        table.columns[heavy].weight = 1;
        table.columns[heavy].is_listed = false;
        clr_fitted_selector_clear(&fitted);
    }
    clr_table_clear(&table);
    json_decref(range);
}

Test(fit, a_formula_finds_the_waves_and_holds_beyond_the_timed_shapes)
{
    clr_range_table table;
    json_t *range = make_table(&table, 0);
    const size_t row = 2 * CLR_COUNT(SPLITS); /* the largest tile */
    for (size_t i = 0; i < table.column_count; i++)
        table.columns[i].is_held_out = clr_table_get(&table, row, i).time_ns > 1e6;
    clr_formula formula = clr_formula_fit(&table, row);
    clr_text text = {0};
    clr_formula_write(&formula, &table, &text);
    cr_expect(strstr(text.data, "k * grid.waves"), "%s", text.data);
    for (size_t i = 0; i < table.column_count; i++)
        cr_assert_float_eq(clr_formula_predict(&formula, &table, row, i) /
                               clr_table_get(&table, row, i).time_ns,
                           1, 0.02);
    clr_text_free(&text);
    clr_table_clear(&table);
    json_decref(range);
}
