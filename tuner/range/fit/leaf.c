#include "tuner/range/fit/leaf.h"

#include "support/base/alloc.h"

#include <math.h>
#include <stdlib.h>

/* A residual counts for less as its variant falls behind the best by more than this. */
static const double CLOSE = 0.15;
/* Ranking every variant is slow, and leans on formulas far from where they were fitted. */
static const double FALLBACK_LOSS = 0.1;
/* In shapes of unit weight: the loss that a variant must save, and the doubt about a factor. */
static const double MIN_GAIN = 0.03, PRIOR_TRUST = 2;

clr_fit_point clr_fit_point_of(const clr_range_table *table, size_t column, const size_t *rows,
                               const clr_formula *formulas, size_t variant_count)
{
    clr_fit_point point = {&table->columns[column], clr_alloc(variant_count, sizeof(clr_fit_cell)),
                           CLR_UNCOVERED_LOSS};
    double shared = 0, trust = 0, least = INFINITY;
    for (size_t v = 0; v < variant_count; v++) {
        clr_cell cell = clr_table_get(table, rows[v], column);
        clr_fit_cell *own = &point.predictions[v];
        *own = (clr_fit_cell){.log_ns = INFINITY,
                              .loss = (float)clr_table_loss(table, rows[v], column)};
        if (cell.state >= CLR_CELL_VALID)
            own->log_ns = (float)log(1 + clr_formula_predict(&formulas[v], table, rows[v], column));
        if (cell.state == CLR_CELL_TIMED) {
            own->residual = logf(cell.time_ns) - own->log_ns;
            own->trust = (float)(1 / (1 + pow(own->loss / CLOSE, 2)));
            shared += own->trust * own->residual;
            trust += own->trust;
        }
        if (own->log_ns < least) {
            least = own->log_ns;
            point.fallback_loss = own->loss + FALLBACK_LOSS;
        }
    }
    for (size_t v = 0; trust > 0 && v < variant_count; v++)
        point.predictions[v].residual -= (float)(shared / trust);
    return point;
}

static double fit_log_factor(const clr_fit_point *points, size_t count, size_t variant,
                             double unit_weight)
{
    double sum = 0, trust = PRIOR_TRUST * unit_weight;
    for (size_t i = 0; i < count; i++) {
        const clr_fit_cell *own = &points[i].predictions[variant];
        sum += points[i].column->weight * own->trust * own->residual;
        trust += points[i].column->weight * own->trust;
    }
    return sum / trust;
}

static double loss_of(const clr_leaf *leaf, const clr_fit_point *points, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        double least = INFINITY, loss = points[i].fallback_loss;
        for (size_t k = 0; k < leaf->count; k++) {
            const clr_fit_cell *own = &points[i].predictions[leaf->variants[k]];
            if (own->log_ns + leaf->log_factors[k] < least) {
                least = own->log_ns + leaf->log_factors[k];
                loss = own->loss;
            }
        }
        total += points[i].column->weight * loss;
    }
    return total;
}

/* Tries every variant at `place`, which may be one past the end. */
static bool improve(clr_leaf *leaf, size_t place, const clr_fit_point *points, size_t count,
                    const double *log_factors, size_t variant_count, double min_gain)
{
    clr_leaf tried = *leaf;
    double limit = leaf->loss - min_gain;
    bool improved = false;
    tried.count += place == tried.count;
    for (size_t v = 0; v < variant_count; v++) {
        tried.variants[place] = v;
        tried.log_factors[place] = log_factors[v];
        tried.loss = loss_of(&tried, points, count);
        if (tried.loss < limit) {
            *leaf = tried;
            limit = tried.loss;
            improved = true;
        }
    }
    return improved;
}

clr_leaf clr_leaf_fit(const clr_fit_point *points, size_t count, size_t variant_count,
                      double unit_weight)
{
    double *log_factors = clr_alloc(variant_count, sizeof *log_factors);
    for (size_t v = 0; v < variant_count; v++)
        log_factors[v] = fit_log_factor(points, count, v, unit_weight);
    clr_leaf leaf = {.loss = INFINITY};
    while (leaf.count < CLR_LEAF_SIZE && improve(&leaf, leaf.count, points, count, log_factors,
                                                 variant_count, MIN_GAIN * unit_weight))
        continue;
    for (size_t place = 0; place + 1 < leaf.count; place++)
        improve(&leaf, place, points, count, log_factors, variant_count, 0);
    free(log_factors);
    return leaf;
}
