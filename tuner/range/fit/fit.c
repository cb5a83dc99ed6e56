#include "tuner/range/fit/fit.h"

#include "support/base/alloc.h"
#include "tuner/range/fit/split.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum { MIN_LEAF_POINTS = 6, MAX_LEAF_POINTS = 20, POINTS_PER_LEAF_POINT = 100, MAX_DEPTH = 40 };
enum { FEW_POINTS = 64 };
/* The loss that a split must save, in shapes of unit weight. */
static const double SPLIT_COST = 0.08;

typedef struct tree_fit {
    const clr_range_table *table;
    size_t *rows;
    clr_formula *formulas;
    size_t variant_count;
    size_t min_leaf_points;
    double unit_weight;
    json_t *nodes; /* leaves name variants by their place in `rows` */
} tree_fit;

static json_t *leaf_json(const clr_leaf *leaf)
{
    json_t *choices = clr_must(json_array());
    /* Sixty-fourths and their like print as short decimals. */
    for (size_t i = 0; i < leaf->count; i++)
        json_array_append_new(
            choices, json_pack("{sIsf}", "variant", (json_int_t)leaf->variants[i], "factor",
                               fmax(round(256 * exp(leaf->log_factors[i])), 1) / 256));
    return clr_must(json_pack("{so}", "choose", choices));
}

/* Appends the subtree for these points, and returns its loss. */
static double grow(tree_fit *self, clr_fit_point *points, size_t count, unsigned depth)
{
    size_t place = json_array_size(self->nodes);
    clr_leaf leaf = clr_leaf_fit(points, count, self->variant_count, self->unit_weight);
    json_array_append_new(self->nodes, leaf_json(&leaf));
    double split_loss = SPLIT_COST * self->unit_weight;
    clr_text condition = {0};
    size_t below = leaf.loss > split_loss && depth < MAX_DEPTH
                       ? clr_split(self->table, points, count, self->variant_count,
                                   self->min_leaf_points, &condition)
                       : 0;
    if (!below)
        return leaf.loss;
    split_loss += grow(self, points, below, depth + 1);
    size_t otherwise = json_array_size(self->nodes);
    split_loss += grow(self, points + below, count - below, depth + 1);
    if (split_loss < leaf.loss)
        json_array_set_new(self->nodes, place,
                           json_pack("{sssIsI}", "if", clr_text_string(&condition), "then",
                                     (json_int_t)place + 1, "else", (json_int_t)otherwise));
    else
        while (json_array_size(self->nodes) > place + 1)
            json_array_remove(self->nodes, json_array_size(self->nodes) - 1);
    clr_text_free(&condition);
    return fmin(split_loss, leaf.loss);
}

static void fit_tree(tree_fit *self)
{
    const clr_range_table *table = self->table;
    clr_fit_point *points = clr_alloc(table->used_count, sizeof *points);
    size_t count = 0;
    double log_weights = 0;
    for (size_t i = 0; i < table->used_count; i++) {
        if (!clr_column_is_fitted(&table->columns[i]))
            continue;
        points[count++] =
            clr_fit_point_of(table, i, self->rows, self->formulas, self->variant_count);
        log_weights += log(table->columns[i].weight);
    }
    self->unit_weight = count ? exp(log_weights / (double)count) : 1;
    self->min_leaf_points = MIN_LEAF_POINTS + count / POINTS_PER_LEAF_POINT;
    if (self->min_leaf_points > MAX_LEAF_POINTS)
        self->min_leaf_points = MAX_LEAF_POINTS;
    /* A range may have only a handful of shapes, or so large ones that few were timed. */
    if (count < FEW_POINTS)
        self->min_leaf_points = 1 + count * MIN_LEAF_POINTS / FEW_POINTS;
    grow(self, points, count, 0);
    for (size_t i = 0; i < count; i++)
        free(points[i].predictions);
    free(points);
}

static bool serves(const tree_fit *self, size_t variant, size_t column)
{
    return clr_table_get(self->table, self->rows[variant], column).state >= CLR_CELL_VALID;
}

static void mark_needed(const tree_fit *self, bool *needed)
{
    needed[0] = true;
    for (size_t i = 0; i < json_array_size(self->nodes); i++) {
        const json_t *choices = json_object_get(json_array_get(self->nodes, i), "choose");
        for (size_t k = 0; k < json_array_size(choices); k++)
            needed[json_integer_value(json_object_get(json_array_get(choices, k), "variant"))] =
                true;
    }
    for (size_t column = 0; column < self->table->used_count; column++) {
        bool is_served = false;
        for (size_t v = 0; v < self->variant_count && !is_served; v++)
            is_served = needed[v] && serves(self, v, column);
        for (size_t v = 0; v < self->variant_count && !is_served; v++)
            if (serves(self, v, column))
                is_served = needed[v] = true;
    }
}

/* Lists the variants that are needed, and numbers them anew in the leaves and in `rows`. */
static json_t *take_variants(tree_fit *self, clr_range_table *table)
{
    json_t *variants = clr_must(json_array());
    bool *needed = clr_alloc(self->variant_count, sizeof *needed);
    size_t *numbers = clr_alloc(self->variant_count, sizeof *numbers);
    mark_needed(self, needed);
    for (size_t v = 0; v < self->variant_count; v++) {
        clr_row *row = &table->rows[self->rows[v]];
        row->is_kept = needed[v];
        if (!needed[v])
            continue;
        clr_text cost = {0};
        clr_formula_write(&self->formulas[v], table, &cost);
        numbers[v] = json_array_size(variants);
        self->rows[numbers[v]] = self->rows[v];
        json_array_append_new(variants, json_pack("{s{}sOss}", "shape", "params", row->params,
                                                  "cost_ns", clr_text_string(&cost)));
        clr_text_free(&cost);
    }
    for (size_t i = 0; i < json_array_size(self->nodes); i++) {
        const json_t *choices = json_object_get(json_array_get(self->nodes, i), "choose");
        for (size_t k = 0; k < json_array_size(choices); k++) {
            json_t *variant = json_object_get(json_array_get(choices, k), "variant");
            json_integer_set(variant, (json_int_t)numbers[json_integer_value(variant)]);
        }
    }
    free(needed);
    free(numbers);
    return variants;
}

typedef struct table_query {
    const clr_range_table *table;
    const size_t *rows;
    size_t column;
} table_query;

static bool grid_in_table(void *context, size_t variant, clr_grid *grid)
{
    const table_query *self = context;
    clr_cell cell = clr_table_get(self->table, self->rows[variant], self->column);
    for (size_t i = 0; i < CLR_GRID_FACT_COUNT; i++)
        grid->facts[i] = cell.grid[i];
    return cell.state >= CLR_CELL_VALID;
}

static size_t choose(const clr_fitted_selector *fitted, const clr_range_table *table, size_t column)
{
    const clr_selector *selector = &fitted->selector;
    clr_arena values = {0}, scratch = {0};
    clr_value *slots = clr_alloc(selector->name_count + CLR_GRID_FACT_COUNT, sizeof *slots);
    for (size_t i = 0; i < selector->name_count; i++)
        if (clr_value_from_json(json_object_get(table->columns[column].shape, selector->names[i]),
                                &values, &slots[i], NULL) != CLREC_OK)
            clr_must(NULL);
    const clr_selector_query query = {slots, &scratch, grid_in_table,
                                      &(table_query){table, fitted->rows, column}};
    clr_ranked_variant ranked[CLR_MAX_SELECTOR_VARIANTS];
    bool found = clr_selector_rank(selector, &query, false, ranked) ||
                 clr_selector_rank(selector, &query, true, ranked);
    free(slots);
    clr_arena_free(&values);
    clr_arena_free(&scratch);
    return found ? ranked[0].variant : SIZE_MAX;
}

void clr_selector_fit(clr_range_table *table, size_t general, const json_t *range,
                      uint32_t compute_units, clr_fitted_selector *fitted)
{
    tree_fit self = {.table = table,
                     .rows = clr_alloc(table->row_count, sizeof(size_t)),
                     .nodes = clr_must(json_array())};
    self.rows[self.variant_count++] = general;
    for (size_t i = 0; i < table->row_count; i++)
        if (table->rows[i].is_kept && i != general)
            self.rows[self.variant_count++] = i;
    self.formulas = clr_alloc(self.variant_count, sizeof *self.formulas);
    for (size_t v = 0; v < self.variant_count; v++)
        self.formulas[v] = clr_formula_fit(table, self.rows[v]);
    fit_tree(&self);
    json_t *body =
        clr_must(json_pack("{sOsIsoso}", "range", range, "compute_units", (json_int_t)compute_units,
                           "variants", take_variants(&self, table), "tree", self.nodes));
    *fitted = (clr_fitted_selector){.rows = self.rows,
                                    .choices = clr_alloc(table->used_count, sizeof(size_t))};
    clrec_status status = clr_selector_parse(body, &fitted->selector, NULL);
    assert(status != CLREC_DAMAGED);
    if (status != CLREC_OK)
        clr_must(NULL);
    for (size_t i = 0; i < table->used_count; i++)
        fitted->choices[i] = choose(fitted, table, i);
    json_decref(body);
    free(self.formulas);
}

void clr_fitted_selector_clear(clr_fitted_selector *fitted)
{
    clr_selector_clear(&fitted->selector);
    free(fitted->rows);
    free(fitted->choices);
    *fitted = (clr_fitted_selector){0};
}
