#include "tuner/range/choice.h"

#include "support/base/alloc.h"
#include "tuner/range/fit/subset.h"
#include "tuner/session/finalize.h"

#include <math.h>
#include <stdlib.h>

typedef struct ranked_row {
    size_t row;
    double loss;
} ranked_row;

static int by_loss(const void *left, const void *right)
{
    const ranked_row *a = left, *b = right;
    return a->loss != b->loss ? (a->loss < b->loss ? -1 : 1) : (a->row < b->row ? -1 : 1);
}

/* Infinite for a row that cannot be kept. */
static double total_loss(const clr_range_tuning *tuning, size_t row, bool narrow)
{
    const clr_range_table *table = &tuning->table;
    double loss = 0;
    bool is_timed = false;
    if (table->rows[row].is_banned || (narrow && !table->rows[row].is_kept))
        return INFINITY;
    for (size_t i = 0; i < table->used_count; i++) {
        is_timed |= clr_table_get(table, row, i).state == CLR_CELL_TIMED;
        if (clr_column_is_fitted(&table->columns[i]))
            loss += table->columns[i].weight * clr_table_loss(table, row, i);
    }
    return is_timed ? loss : INFINITY;
}

/* Stops counting at `limit`. */
static size_t count_misses(clr_range_tuning *tuning, size_t row, size_t limit)
{
    size_t misses = 0;
    for (size_t i = 0; i < tuning->table.used_count && misses < limit; i++)
        misses += !clr_range_is_valid(tuning, row, i);
    return misses;
}

/* Of the rows that miss the fewest shapes, the one that loses least. SIZE_MAX if there is none. */
static size_t find_general(clr_range_tuning *tuning, bool narrow)
{
    size_t count = tuning->table.row_count, found = SIZE_MAX, fewest = SIZE_MAX;
    ranked_row *rows = clr_alloc(count, sizeof *rows);
    for (size_t i = 0; i < count; i++)
        rows[i] = (ranked_row){i, total_loss(tuning, i, narrow)};
    qsort(rows, count, sizeof *rows, by_loss);
    for (size_t i = 0; i < count && fewest && isfinite(rows[i].loss); i++) {
        size_t misses = count_misses(tuning, rows[i].row, fewest);
        found = misses < fewest ? rows[i].row : found;
        fewest = misses < fewest ? misses : fewest;
    }
    free(rows);
    return found;
}

/* A shape may be too large to time, and still need a variant that the others do not. */
static void fill_gaps(clr_range_tuning *tuning, size_t max_binaries)
{
    clr_range_table *table = &tuning->table;
    bool *is_used = clr_alloc(tuning->program_count, sizeof *is_used);
    size_t used = 0;
    for (size_t row = 0; row < table->row_count; row++) {
        used += table->rows[row].is_kept && !is_used[table->rows[row].binary];
        is_used[table->rows[row].binary] |= table->rows[row].is_kept;
    }
    for (size_t column = 0; column < tuning->probe_count; column++) {
        bool is_served = clr_range_is_valid(tuning, tuning->general, column);
        for (size_t row = 0; !is_served && row < table->row_count; row++)
            is_served = table->rows[row].is_kept && clr_range_is_valid(tuning, row, column);
        for (size_t row = 0; !is_served && row < table->row_count; row++) {
            size_t program = table->rows[row].binary;
            is_served = !table->rows[row].is_banned &&
                        tuning->programs[program].state == CLR_PROGRAM_READY &&
                        (is_used[program] || used < max_binaries) &&
                        clr_range_is_valid(tuning, row, column);
            table->rows[row].is_kept |= is_served;
            used += is_served && !is_used[program];
            is_used[program] |= is_served;
        }
    }
    free(is_used);
}

bool clr_range_keep(clr_range_tuning *tuning, size_t max_binaries, bool narrow)
{
    clr_range_table *table = &tuning->table;
    tuning->general = find_general(tuning, narrow);
    if (tuning->general == SIZE_MAX)
        return false;
    /* Where the general variant fails, it matters whether an untimed one would serve. */
    for (size_t column = 0; column < table->used_count; column++) {
        bool is_served = clr_range_is_valid(tuning, tuning->general, column);
        for (size_t row = 0; !is_served && row < table->row_count; row++)
            if (!table->rows[row].is_banned && (!narrow || table->rows[row].is_kept))
                clr_range_is_valid(tuning, row, column);
    }
    clr_subset_choose(table, tuning->general, max_binaries, narrow);
    fill_gaps(tuning, max_binaries);
    return true;
}

/*
 * A record is checked at its own shape, and so that should be small. It also always serves that
 * shape, and should not be at one that the user may tune alone. Lower is better.
 */
static double home_cost(const clr_range_tuning *tuning, size_t variant, size_t column)
{
    const clr_range_table *table = &tuning->table;
    bool is_timed =
        clr_table_get(table, tuning->fitted.rows[variant], column).state == CLR_CELL_TIMED;
    bool is_chosen = tuning->fitted.choices[column] == variant;
    bool is_listed = table->columns[column].is_listed;
    bool is_corner =
        !is_listed && table->columns[column].weight < 1 && !table->columns[0].is_listed;
    double faults = 16 * (is_listed && !is_chosen) +
                    8 * (!is_listed && tuning->shapes[column].bytes > tuning->max_data_bytes) +
                    4 * !is_timed + 2 * !is_chosen + (is_listed || is_corner);
    return 100 * faults + log(1 + tuning->shapes[column].bytes);
}

/* A record that this range's last tuning did not make is left in peace, if there is a choice. */
static clrec_status is_foreign(clr_range_tuning *tuning, size_t column, bool *foreign,
                               clrec_error *error)
{
    clr_record record;
    CLR_TRY(
        clr_read_record(tuning->session, &tuning->shapes[column].problem, &record, foreign, error));
    *foreign &= !json_equal(clr_record_range(&record), tuning->range);
    clr_record_clear(&record);
    return CLREC_OK;
}

/* `penalties` grows for each column that turns out to be taken. */
static clrec_status find_home(clr_range_tuning *tuning, size_t variant, double *penalties,
                              clrec_error *error)
{
    for (;;) {
        size_t *home = &tuning->homes[variant];
        double least = INFINITY;
        *home = SIZE_MAX;
        for (size_t i = 0; i < tuning->table.used_count; i++) {
            double cost = penalties[i] + home_cost(tuning, variant, i);
            if (cost < least && clr_range_is_valid(tuning, tuning->fitted.rows[variant], i)) {
                least = cost;
                *home = i;
            }
        }
        bool foreign = false;
        if (*home != SIZE_MAX && penalties[*home] <= 0)
            CLR_TRY(is_foreign(tuning, *home, &foreign, error));
        if (*home != SIZE_MAX)
            penalties[*home] = foreign ? 1e4 : INFINITY;
        if (!foreign)
            return CLREC_OK;
    }
}

/* Sets *homeless to a variant whose every shape has gone to another, or to SIZE_MAX. */
static clrec_status find_homes(clr_range_tuning *tuning, size_t *homeless, clrec_error *error)
{
    size_t count = tuning->fitted.selector.variant_count;
    double *penalties = clr_alloc(tuning->table.used_count, sizeof *penalties);
    clrec_status status = CLREC_OK;
    free(tuning->homes);
    tuning->homes = clr_alloc(count, sizeof *tuning->homes);
    *homeless = SIZE_MAX;
    /* The general variant, which is the first, has the most shapes to choose from. */
    for (size_t variant = count; variant-- > 0 && status == CLREC_OK;) {
        status = find_home(tuning, variant, penalties, error);
        if (tuning->homes[variant] == SIZE_MAX)
            *homeless = variant ? variant : count - 1;
    }
    free(penalties);
    return status;
}

clrec_status clr_range_fit(clr_range_tuning *tuning, clrec_error *error)
{
    clr_range_table *table = &tuning->table;
    for (size_t row = 0; row < table->row_count; row++)
        for (size_t i = 0; table->rows[row].is_kept && i < table->used_count; i++)
            clr_range_is_valid(tuning, row, i);
    for (size_t homeless = 0; homeless != SIZE_MAX;) {
        clr_fitted_selector_clear(&tuning->fitted);
        clr_selector_fit(table, tuning->general, tuning->range, tuning->compute_units,
                         &tuning->fitted);
        CLR_TRY(find_homes(tuning, &homeless, error));
        if (homeless != SIZE_MAX)
            table->rows[tuning->fitted.rows[homeless]].is_kept = false;
    }
    return CLREC_OK;
}
