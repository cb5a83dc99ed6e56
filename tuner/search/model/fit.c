/*
 * Fits the Gaussian process's hyperparameters: the features' weights, the signal variance and the
 * noise variance. It runs the Adam optimiser on the marginal likelihood, over their logarithms.
 */
#include "support/base/alloc.h"
#include "tuner/search/model/gaussian.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS = 8 };
#define STEP_SIZE 0.2

/* One number to fit, under a log-normal prior. */
typedef struct hyperparameter {
    double *value;
    double prior, prior_spread, min;
    double gradient; /* of the log likelihood, with respect to the value */
    double momentum, second_moment;
} hyperparameter;

static void add_scaled(double *restrict to, const double *restrict from, double scale, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += scale * from[i];
}

/*
 * Returns a a' - inverse(K), packed, where a = inverse(K) y. Half of each entry is the gradient of
 * the log likelihood with respect to that entry of K.
 */
static double *covariance_gradients(const clr_gaussian *process, const double *scores)
{
    size_t rows = process->rows;
    double *inverse = clr_alloc(clr_packed(rows), sizeof *inverse); /* of the factor */
    double *gradients = clr_alloc(clr_packed(rows), sizeof *gradients);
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
            add_scaled(gradients + clr_packed(i), own, -own[i], i + 1);
        add_scaled(a, own, whitened[row], row + 1);
    }
    for (size_t row = 0; row < rows; row++)
        add_scaled(gradients + clr_packed(row), a, a[row], row + 1);
    free(inverse);
    return gradients;
}

/*
 * Adds to `by_weight` the gradients from pairing `row` with the block of rows that starts at
 * `first`. Returns those pairs' part of the signal variance's gradient.
 */
static double add_pairs(const clr_gaussian *process, const double *gradients, size_t row,
                        size_t first, clr_lanes *restrict by_weight)
{
    clr_lanes *own = clr_gaussian_block(process, row), *block = clr_gaussian_block(process, first);
    clr_lanes correlation, decline, by_distance = {0};
    clr_gaussian_correlate(process, row, block, correlation, decline);
    double by_signal = 0;
    for (size_t lane = 0; lane < CLR_LANES && first + lane < row; lane++) {
        double gradient = gradients[clr_packed(row) + first + lane];
        by_signal += gradient * correlation[lane];
        by_distance[lane] = (float)(-gradient * process->signal * decline[lane]);
    }
    for (size_t i = 0; i < process->features->count; i++) {
        float value = own[i][row % CLR_LANES];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < CLR_LANES; lane++)
            by_weight[i][lane] += by_distance[lane] * clr_feature_distance(value, block[i][lane]);
    }
    return by_signal;
}

static void find_gradients(const clr_gaussian *process, const double *scores,
                           hyperparameter *parameters)
{
    size_t count = process->features->count;
    double *gradients = covariance_gradients(process, scores);
    clr_lanes *by_weight = clr_alloc(count, sizeof *by_weight);
    double diagonal = 0, by_signal = 0;
    for (size_t row = 0; row < process->rows; row++) {
        diagonal += gradients[clr_packed(row) + row] / 2;
        for (size_t first = 0; first < row; first += CLR_LANES)
            by_signal += add_pairs(process, gradients, row, first, by_weight);
    }
    for (size_t i = 0; i < count; i++) {
        parameters[i].gradient = 0;
        for (size_t lane = 0; lane < CLR_LANES; lane++)
            parameters[i].gradient += by_weight[i][lane];
    }
    parameters[count].gradient = by_signal + diagonal;
    parameters[count + 1].gradient = diagonal;
    free(by_weight);
    free(gradients);
}

static void adam_step(hyperparameter *parameter, int step)
{
    double pull = log(*parameter->value / parameter->prior) /
                  (parameter->prior_spread * parameter->prior_spread);
    double gradient = parameter->gradient * *parameter->value - pull;
    parameter->momentum += 0.3 * (gradient - parameter->momentum);
    parameter->second_moment += 0.05 * (gradient * gradient - parameter->second_moment);
    double move = parameter->momentum / (1 - pow(0.7, step)) /
                  (sqrt(parameter->second_moment / (1 - pow(0.95, step))) + 0.1);
    if (isfinite(move))
        *parameter->value = fmax(*parameter->value * exp(STEP_SIZE * move), parameter->min);
}

void clr_gaussian_fit(clr_gaussian *process, const double *scores)
{
    size_t count = process->features->count;
    hyperparameter *parameters = clr_alloc(count + 2, sizeof *parameters);
    for (size_t i = 0; i < count; i++)
        parameters[i] = (hyperparameter){.value = &process->weights[i],
                                         .prior = process->features->items[i].prior_weight,
                                         .prior_spread = 1.0};
    parameters[count] =
        (hyperparameter){.value = &process->signal, .prior = 1, .prior_spread = 0.7};
    /* The floor on the noise keeps K well conditioned enough to score new points in floats. */
    parameters[count + 1] =
        (hyperparameter){.value = &process->noise, .prior = 0.01, .prior_spread = 1, .min = 0.002};
    for (int step = 1; step <= STEPS; step++) {
        find_gradients(process, scores, parameters);
        for (size_t i = 0; i < count + 2; i++)
            adam_step(&parameters[i], step);
        clr_gaussian_refactor(process);
    }
    free(parameters);
}
