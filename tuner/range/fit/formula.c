/* Forward selection with exchanges, by least squares on the relative error. */
#include "tuner/range/fit/formula.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_POINTS = 320, MIN_POINTS_PER_TERM = 5, MAX_PRODUCTS = 256, EXCHANGE_PASSES = 2 };
/* A term must take this share off the squared error. */
static const double MIN_GAIN = 0.04;
/* The formula matters most where the variant is within about this share of the best. */
static const double CLOSE = 0.3, MIN_WEIGHT = 0.05;

static const struct grid_factor {
    const char *text;
    int powers[CLR_GRID_FACT_COUNT];
    bool only_if_split;
} GRID_FACTORS[] = {
    {"", {0, 0, 0, 0}, false},
    {" * grid.waves", {0, 0, 0, 1}, false},
    {" * grid.x * grid.y", {1, 1, 0, 0}, false},
    {" * grid.x * grid.y * grid.z", {1, 1, 1, 0}, false},
    {" * grid.z", {0, 0, 1, 0}, false},
    {" * (grid.z > 1)", {0, 0, 0, 0}, true},
    {" * (grid.z > 1) * grid.z", {0, 0, 1, 0}, true},
    {" / grid.x", {-1, 0, 0, 0}, false},
    {" / grid.y", {0, -1, 0, 0}, false},
    {" / grid.z", {0, 0, -1, 0}, false},
    {" * grid.waves / grid.x", {-1, 0, 0, 1}, false},
    {" * grid.waves / grid.y", {0, -1, 0, 1}, false},
    {" * grid.waves / grid.z", {0, 0, -1, 1}, false},
    {" / (grid.x * grid.y * grid.z)", {-1, -1, -1, 0}, false},
    {" * grid.waves / (grid.x * grid.y * grid.z)", {-1, -1, -1, 1}, false},
};

typedef struct fitter {
    size_t point_count;
    double target[MAX_POINTS]; /* the root of each point's weight */
    double target_square;
    /* The terms to choose from. */
    clr_term *terms;
    size_t term_count;
    double *values;  /* of each term at each point, over the time, weighted and of length 1 */
    double *lengths; /* before that scaling */
    double *with_target;
    double *products[CLR_MAX_TERMS]; /* of each chosen term with every term */
    size_t chosen[CLR_MAX_TERMS];
} fitter;

static double times_power(double value, double base, int power)
{
    return power > 0 ? value * base : power < 0 ? value / base : value;
}

static double term_value(const clr_term *term, const clr_range_table *table, size_t column,
                         const clr_cell *cell)
{
    const struct grid_factor *factor = &GRID_FACTORS[term->grid_factor];
    double value = !factor->only_if_split || cell->grid[CLR_GRID_Z] > 1;
    for (size_t i = 0; i < table->axis_count; i++)
        value = times_power(value, table->columns[column].sizes[i], term->powers[i]);
    for (size_t i = 0; i < CLR_GRID_FACT_COUNT; i++)
        value = times_power(value, cell->grid[i], factor->powers[i]);
    return value;
}

/* Every product of the axes, and while that leaves room every quotient. The constant is first. */
static void list_terms(fitter *self, const clr_range_table *table)
{
    size_t count = 1;
    self->terms = clr_alloc(MAX_PRODUCTS * CLR_COUNT(GRID_FACTORS), sizeof *self->terms);
    for (int power = 1; power >= -1; power -= 2) {
        for (size_t axis = 0; axis < table->axis_count; axis++) {
            for (size_t i = 0, end = count; i < end && count < MAX_PRODUCTS; i++) {
                if (self->terms[i].powers[axis] || table->axes[axis].low < (power < 0))
                    continue;
                self->terms[count] = self->terms[i];
                self->terms[count++].powers[axis] = (int8_t)power;
            }
        }
    }
    self->term_count = count * CLR_COUNT(GRID_FACTORS);
    for (size_t i = count; i < self->term_count; i++) {
        self->terms[i] = self->terms[i % count];
        self->terms[i].grid_factor = i / count;
    }
}

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static bool is_point(const clr_range_table *table, size_t row, size_t column)
{
    return clr_column_is_fitted(&table->columns[column]) &&
           clr_table_get(table, row, column).state == CLR_CELL_TIMED;
}

/* The columns are in an order in which any leading part is spread over the range. */
static size_t list_points(const clr_range_table *table, size_t row, size_t columns[MAX_POINTS])
{
    size_t count = 0;
    for (size_t i = 0; i < table->used_count && count < MAX_POINTS; i++)
        if (is_point(table, row, i))
            columns[count++] = i;
    return count;
}

static void evaluate_terms(fitter *self, const clr_range_table *table, size_t row)
{
    size_t columns[MAX_POINTS];
    size_t count = self->point_count = list_points(table, row, columns);
    self->values = clr_alloc(self->term_count * count, sizeof(double));
    self->lengths = clr_alloc(self->term_count, sizeof(double));
    self->with_target = clr_alloc(self->term_count, sizeof(double));
    for (size_t p = 0; p < count; p++) {
        clr_cell cell = clr_table_get(table, row, columns[p]);
        double behind = log(cell.time_ns / table->columns[columns[p]].best_ns) / CLOSE;
        self->target[p] = sqrt(MIN_WEIGHT + 1 / (1 + behind * behind));
        for (size_t t = 0; t < self->term_count; t++)
            self->values[t * count + p] = term_value(&self->terms[t], table, columns[p], &cell) *
                                          self->target[p] / cell.time_ns;
    }
    self->target_square = dot(self->target, self->target, count);
    for (size_t t = 0; t < self->term_count; t++) {
        double *values = &self->values[t * count];
        self->lengths[t] = sqrt(dot(values, values, count));
        for (size_t p = 0; p < count; p++)
            values[p] = isnormal(self->lengths[t]) ? values[p] / self->lengths[t] : 0;
        self->with_target[t] = dot(values, self->target, count);
    }
}

/*
 * Solves for the first `count` chosen terms, of which the one at `changed` has no `products` yet.
 * Gives the squared error, or infinity if a constant would not be positive.
 */
static double solve(const fitter *self, size_t count, size_t changed, double *constants)
{
    double matrix[CLR_MAX_TERMS][CLR_MAX_TERMS + 1];
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < count; k++)
            matrix[i][k] = i == k         ? 1
                           : i == changed ? self->products[k][self->chosen[i]]
                                          : self->products[i][self->chosen[k]];
        matrix[i][count] = self->with_target[self->chosen[i]];
    }
    for (size_t i = 0; i < count; i++) {
        if (matrix[i][i] < 1e-6)
            return INFINITY;
        for (size_t below = i + 1; below < count; below++)
            for (size_t k = count; k > i; k--)
                matrix[below][k] -= matrix[below][i] / matrix[i][i] * matrix[i][k];
    }
    double error = self->target_square;
    for (size_t i = count; i-- > 0;) {
        double rest = dot(&matrix[i][i + 1], &constants[i + 1], count - i - 1);
        constants[i] = (matrix[i][count] - rest) / matrix[i][i];
        if (!(constants[i] > 0))
            return INFINITY;
        error -= constants[i] * self->with_target[self->chosen[i]];
    }
    return fmax(error, 0);
}

/* Puts the best term at `place`, if that brings the error under `limit`. */
static bool improve(fitter *self, size_t count, size_t place, double limit, double *error)
{
    size_t before = self->chosen[place], best = SIZE_MAX;
    double constants[CLR_MAX_TERMS];
    for (size_t t = 0; t < self->term_count; t++) {
        self->chosen[place] = t;
        double found = solve(self, count, place, constants);
        /* The margin lets the simpler of two equal terms win. */
        if (found < limit - 1e-9) {
            *error = limit = found;
            best = t;
        }
    }
    self->chosen[place] = best == SIZE_MAX ? before : best;
    for (size_t t = 0; best != SIZE_MAX && t < self->term_count; t++)
        self->products[place][t] = dot(&self->values[best * self->point_count],
                                       &self->values[t * self->point_count], self->point_count);
    return best != SIZE_MAX;
}

static size_t choose_terms(fitter *self)
{
    size_t count = 0;
    double error = INFINITY;
    while (count < CLR_MAX_TERMS && count * MIN_POINTS_PER_TERM < self->point_count &&
           improve(self, count + 1, count, (1 - MIN_GAIN) * error, &error)) {
        count++;
        bool changed = true;
        for (int pass = 0; changed && pass < EXCHANGE_PASSES; pass++) {
            changed = false;
            for (size_t place = 0; place < count; place++)
                changed |= improve(self, count, place, error, &error);
        }
    }
    return count;
}

clr_formula clr_formula_fit(const clr_range_table *table, size_t row)
{
    fitter self = {0};
    list_terms(&self, table);
    evaluate_terms(&self, table, row);
    for (size_t i = 0; i < CLR_MAX_TERMS; i++)
        self.products[i] = clr_alloc(self.term_count, sizeof(double));
    clr_formula formula = {.count = choose_terms(&self)};
    double constants[CLR_MAX_TERMS] = {0};
    solve(&self, formula.count, SIZE_MAX, constants);
    for (size_t i = 0; i < formula.count; i++) {
        formula.terms[i] = self.terms[self.chosen[i]];
        formula.terms[i].constant = constants[i] / self.lengths[self.chosen[i]];
    }
    /* A variant that was never timed is the last resort. */
    if (!formula.count)
        formula.terms[formula.count++].constant = 1e15;
    for (size_t i = 0; i < CLR_MAX_TERMS; i++)
        free(self.products[i]);
    free(self.terms);
    free(self.values);
    free(self.lengths);
    free(self.with_target);
    return formula;
}

double clr_formula_predict(const clr_formula *formula, const clr_range_table *table, size_t row,
                           size_t column)
{
    clr_cell cell = clr_table_get(table, row, column);
    double sum = 0;
    for (size_t i = 0; i < formula->count; i++)
        sum += formula->terms[i].constant * term_value(&formula->terms[i], table, column, &cell);
    return sum;
}

void clr_formula_write(const clr_formula *formula, const clr_range_table *table, clr_text *out)
{
    for (size_t i = 0; i < formula->count; i++) {
        const clr_term *term = &formula->terms[i];
        clr_text_printf(out, "%s%.3e", i ? " + " : "", term->constant);
        for (size_t axis = 0; axis < table->axis_count; axis++)
            if (term->powers[axis])
                clr_text_printf(out, " %c %s", term->powers[axis] > 0 ? '*' : '/',
                                table->axes[axis].name);
        clr_text_add(out, GRID_FACTORS[term->grid_factor].text);
    }
}
