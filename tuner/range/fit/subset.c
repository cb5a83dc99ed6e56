#include "tuner/range/fit/subset.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* What an addition must take off the mean loss. */
static const double MIN_BINARY_GAIN = 5e-4, MIN_LAUNCH_GAIN = 1e-4;
enum { EXCHANGE_PASSES = 2, MAX_LAUNCHES_PER_BINARY = 6, MAX_LAUNCHES = 256 };

/* A choice among groups of rows: first binaries, and then single rows. */
typedef struct cover {
    size_t width;   /* the table's used columns */
    float **losses; /* for each group, its least weighted loss in each column; NULL if it is out */
    size_t count;
    size_t *chosen;
    size_t chosen_count;
    float *current; /* the least among the chosen */
} cover;

static double total_weight(const clr_range_table *table)
{
    double total = 0;
    for (size_t i = 0; i < table->used_count; i++)
        total += clr_column_is_fitted(&table->columns[i]) ? table->columns[i].weight : 0;
    return total;
}

static cover cover_create(const clr_range_table *table, size_t count)
{
    return (cover){.width = table->used_count,
                   .losses = (float **)clr_alloc(count, sizeof(float *)),
                   .count = count,
                   .chosen = clr_alloc(count, sizeof(size_t)),
                   .current = clr_alloc(table->used_count, sizeof(float))};
}

static void cover_clear(cover *self)
{
    for (size_t i = 0; i < self->count; i++)
        free(self->losses[i]);
    free((void *)self->losses);
    free(self->chosen);
    free(self->current);
}

static void add_row(cover *self, size_t group, const clr_range_table *table, size_t row)
{
    bool is_first = !self->losses[group];
    float *losses = is_first ? clr_alloc(self->width, sizeof *losses) : self->losses[group];
    self->losses[group] = losses;
    for (size_t i = 0; i < self->width; i++) {
        if (!clr_column_is_fitted(&table->columns[i]))
            continue;
        float loss = (float)(table->columns[i].weight * clr_table_loss(table, row, i));
        losses[i] = is_first ? loss : fminf(losses[i], loss);
    }
}

/* Leaves out the choice at `skipped`, which is never the first. */
static void update_current(cover *self, size_t skipped)
{
    for (size_t k = 0; k < self->chosen_count; k++)
        for (size_t i = 0; k != skipped && i < self->width; i++)
            if (!k || self->losses[self->chosen[k]][i] < self->current[i])
                self->current[i] = self->losses[self->chosen[k]][i];
}

/* False if no group gains more than `min_gain`. */
static bool best_addition(const cover *self, double min_gain, size_t *best)
{
    bool found = false;
    for (size_t group = 0; group < self->count; group++) {
        const float *losses = self->losses[group];
        double gain = 0;
        for (size_t i = 0; losses && i < self->width; i++)
            gain += losses[i] < self->current[i] ? self->current[i] - losses[i] : 0;
        if (gain > min_gain) {
            min_gain = gain;
            *best = group;
            found = true;
        }
    }
    return found;
}

static void choose(cover *self, size_t first, size_t max_count, double min_gain)
{
    self->chosen[self->chosen_count++] = first;
    for (size_t group; self->chosen_count < max_count;) {
        update_current(self, SIZE_MAX);
        if (!best_addition(self, min_gain, &group))
            break;
        self->chosen[self->chosen_count++] = group;
    }
    /* An early choice may have been made good by later ones, and is then replaced or dropped. */
    for (int pass = 0; pass < EXCHANGE_PASSES; pass++) {
        for (size_t k = self->chosen_count; k-- > 1;) {
            update_current(self, k);
            if (!best_addition(self, min_gain, &self->chosen[k]))
                self->chosen[k] = self->chosen[--self->chosen_count];
        }
    }
}

static bool is_chosen(const cover *self, size_t group)
{
    for (size_t k = 0; k < self->chosen_count; k++)
        if (self->chosen[k] == group)
            return true;
    return false;
}

/* A shape that the user has named is worth a variant even if it is one of thousands. */
static double gain_scale(const clr_range_table *table)
{
    double scale = total_weight(table);
    for (size_t i = 0; i < table->used_count; i++)
        if (table->columns[i].is_listed)
            scale = fmin(scale, table->columns[i].weight / MIN_BINARY_GAIN);
    return scale;
}

void clr_subset_choose(clr_range_table *table, size_t general, size_t max_binaries, bool narrow)
{
    double scale = gain_scale(table);
    cover binaries = cover_create(table, table->binary_count);
    cover rows = cover_create(table, table->row_count);
    for (size_t i = 0; i < table->row_count; i++) {
        clr_row *row = &table->rows[i];
        row->is_kept = i == general || (narrow ? row->is_kept : !row->is_banned);
        if (row->is_kept)
            add_row(&binaries, row->binary, table, i);
    }
    choose(&binaries, table->rows[general].binary, max_binaries, MIN_BINARY_GAIN * scale);
    for (size_t i = 0; i < table->row_count; i++)
        if (table->rows[i].is_kept && is_chosen(&binaries, table->rows[i].binary))
            add_row(&rows, i, table, i);
    /* One binary may be all there is, with a launch for each kind of shape. */
    size_t max_launches = MAX_LAUNCHES_PER_BINARY * (binaries.chosen_count + 4);
    choose(&rows, general, max_launches < MAX_LAUNCHES ? max_launches : MAX_LAUNCHES,
           MIN_LAUNCH_GAIN * scale);
    for (size_t i = 0; i < table->row_count; i++)
        table->rows[i].is_kept = is_chosen(&rows, i);
    cover_clear(&binaries);
    cover_clear(&rows);
}
