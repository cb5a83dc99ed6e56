/* Adam on the marginal likelihood, over the logarithms of the weights and variances. */
#include "support/base/alloc.h"
#include "tuner/search/model/gaussian.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS = 8 };
#define STEP_SIZE 0.2

/* One number to fit, under a log-normal prior. */
typedef struct unknown {
    double *value;
    double prior, prior_spread, least;
    double slope; /* of the log likelihood, by the value */
    double momentum, energy;
} unknown;

static void add_scaled(double *restrict to, const double *restrict from, double scale, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

/* The likelihood's slope by each covariance is half of a a' - inverse(K), with a = inverse(K) y. */
static double *covariance_slopes(const clr_gaussian *process, const double *scores)
{
    size_t rows = process->rows;
    double *inverse = clr_alloc(clr_packed(rows), sizeof *inverse); /* of the factor */
    double *slopes = clr_alloc(clr_packed(rows), sizeof *slopes);
    double whitened[CLR_MAX_ROWS], a[CLR_MAX_ROWS] = {0};
    memcpy(whitened, scores, rows * sizeof *scores);
    clr_gaussian_whiten(process, whitened);
    for (size_t row = 0; row < rows; row++) {
        const double *entries = process->factor + clr_packed(row);
        double *own = inverse + clr_packed(row);
        own[row] = 1 / entries[row];
        for (size_t i = 0; i < row; i++)
            add_scaled(own, inverse + clr_packed(i), -entries[i] * own[row], i + 1);
        for (size_t i = 0; i <= row; i++)
            add_scaled(slopes + clr_packed(i), own, -own[i], i + 1);
        add_scaled(a, own, whitened[row], row + 1);
    }
    for (size_t row = 0; row < rows; row++)
        add_scaled(slopes + clr_packed(row), a, a[row], row + 1);
    free(inverse);
    return slopes;
}

/* Adds what the pairs of `row` with the block from `first` contribute. Returns the signal's part.
 */
static double add_pairs(const clr_gaussian *process, const double *slopes, size_t row, size_t first,
                        clr_lanes *restrict by_weight)
{
    clr_lanes *own = clr_gaussian_block(process, row), *block = clr_gaussian_block(process, first);
    clr_lanes correlation, decline, by_distance = {0};
    clr_gaussian_correlate(process, row, block, correlation, decline);
    double by_signal = 0;
    for (size_t lane = 0; lane < CLR_LANES && first + lane < row; lane++) {
        double slope = slopes[clr_packed(row) + first + lane];
        by_signal += slope * correlation[lane];
        by_distance[lane] = (float)(-slope * process->signal * decline[lane]);
    }
    for (size_t i = 0; i < process->features->count; i++) {
        float value = own[i][row % CLR_LANES];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < CLR_LANES; lane++)
            by_weight[i][lane] += by_distance[lane] * clr_feature_distance(value, block[i][lane]);
    }
    return by_signal;
}

static void find_slopes(const clr_gaussian *process, const double *scores, unknown *unknowns)
{
    size_t count = process->features->count;
    double *slopes = covariance_slopes(process, scores);
    clr_lanes *by_weight = clr_alloc(count, sizeof *by_weight);
    double diagonal = 0, by_signal = 0;
    for (size_t row = 0; row < process->rows; row++) {
        diagonal += slopes[clr_packed(row) + row] / 2;
        for (size_t first = 0; first < row; first += CLR_LANES)
            by_signal += add_pairs(process, slopes, row, first, by_weight);
    }
    for (size_t i = 0; i < count; i++) {
        unknowns[i].slope = 0;
        for (size_t lane = 0; lane < CLR_LANES; lane++)
            unknowns[i].slope += by_weight[i][lane];
    }
    unknowns[count].slope = by_signal + diagonal;
    unknowns[count + 1].slope = diagonal;
    free(by_weight);
    free(slopes);
}

static void climb(unknown *u, int step)
{
    double pull = log(*u->value / u->prior) / (u->prior_spread * u->prior_spread);
    double slope = u->slope * *u->value - pull;
    u->momentum += 0.3 * (slope - u->momentum);
    u->energy += 0.05 * (slope * slope - u->energy);
    double move =
        u->momentum / (1 - pow(0.7, step)) / (sqrt(u->energy / (1 - pow(0.95, step))) + 0.1);
    if (isfinite(move))
        *u->value = fmax(*u->value * exp(STEP_SIZE * move), u->least);
}

void clr_gaussian_fit(clr_gaussian *process, const double *scores)
{
    size_t count = process->features->count;
    unknown *unknowns = clr_alloc(count + 2, sizeof *unknowns);
    for (size_t i = 0; i < count; i++)
        unknowns[i] = (unknown){.value = &process->weights[i],
                                .prior = process->features->items[i].prior_weight,
                                .prior_spread = 1.0};
    unknowns[count] = (unknown){.value = &process->signal, .prior = 1, .prior_spread = 0.7};
    /* The floor keeps single precision enough for the candidates. */
    unknowns[count + 1] =
        (unknown){.value = &process->noise, .prior = 0.01, .prior_spread = 1, .least = 0.002};
    for (int step = 1; step <= STEPS; step++) {
        find_slopes(process, scores, unknowns);
        for (size_t i = 0; i < count + 2; i++)
            climb(&unknowns[i], step);
        clr_gaussian_refactor(process);
    }
    free(unknowns);
}
