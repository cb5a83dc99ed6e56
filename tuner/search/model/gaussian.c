#include "tuner/search/model/gaussian.h"

#include "support/base/alloc.h"

#include <stdlib.h>

void clr_gaussian_init(clr_gaussian *process, const clr_features *features)
{
    *process = (clr_gaussian){.features = features, .signal = 1, .noise = 0.01};
    process->weights = clr_alloc(features->count, sizeof *process->weights);
    for (size_t i = 0; i < features->count; i++)
        process->weights[i] = features->items[i].prior_weight;
    process->blocks = clr_alloc(CLR_MAX_ROWS / CLR_LANES * features->count, sizeof(clr_lanes));
    process->factor = clr_alloc(clr_packed(CLR_MAX_ROWS), sizeof *process->factor);
}

void clr_gaussian_clear(clr_gaussian *process)
{
    free(process->weights);
    free(process->blocks);
    free(process->factor);
}

/*
 * The kernel is (1 + d/16)^-16 for a distance d. It is close to exp(-d) but needs no library call,
 * and as a mixture of exponentials it is positive definite.
 */
void clr_gaussian_correlate(const clr_gaussian *process, size_t row, clr_lanes *block,
                            float *correlation, float *decline)
{
    clr_lanes *own = clr_gaussian_block(process, row);
    clr_lanes distance = {0};
    for (size_t i = 0; i < process->features->count; i++) {
        float weight = (float)process->weights[i], value = own[i][row % CLR_LANES];
#pragma GCC unroll 8
        for (size_t lane = 0; lane < CLR_LANES; lane++)
            distance[lane] += weight * clr_feature_distance(value, block[i][lane]);
    }
    for (size_t lane = 0; lane < CLR_LANES; lane++) {
        float base = 1 / (1 + distance[lane] / 16), power = base * base;
        power *= power;
        power *= power;
        power *= power;
        correlation[lane] = power;
        decline[lane] = power * base;
    }
}

/* Keeps four sums so that the loop vectorises: the compiler may not reorder a single one. */
static double dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

static void factor_row(clr_gaussian *process, size_t row)
{
    double *entries = process->factor + clr_packed(row);
    clr_lanes correlation, decline;
    for (size_t i = 0; i < row; i++) {
        if (i % CLR_LANES == 0)
            clr_gaussian_correlate(process, row, clr_gaussian_block(process, i), correlation,
                                   decline);
        const double *other = process->factor + clr_packed(i);
        double covariance = process->signal * correlation[i % CLR_LANES] + CLR_OFFSET_VARIANCE;
        entries[i] = (covariance - dot(entries, other, i)) / other[i];
    }
    double unexplained = process->signal + CLR_OFFSET_VARIANCE - dot(entries, entries, row);
    entries[row] = sqrt(fmax(unexplained, 0) + process->noise);
}

void clr_gaussian_append(clr_gaussian *process, const uint32_t *point)
{
    size_t row = process->rows++;
    clr_features_encode(process->features, point, clr_gaussian_block(process, row),
                        row % CLR_LANES);
    factor_row(process, row);
}

void clr_gaussian_refactor(clr_gaussian *process)
{
    for (size_t row = 0; row < process->rows; row++)
        factor_row(process, row);
}

void clr_gaussian_whiten(const clr_gaussian *process, double *values)
{
    for (size_t row = 0; row < process->rows; row++) {
        const double *entries = process->factor + clr_packed(row);
        values[row] =
            isnan(values[row]) ? 0 : (values[row] - dot(entries, values, row)) / entries[row];
    }
}

void clr_gaussian_project(const clr_gaussian *process, clr_lanes *block, size_t first,
                          clr_lanes *whitened)
{
    for (size_t row = first; row < process->rows; row++) {
        const double *entries = process->factor + clr_packed(row);
        clr_lanes correlation, decline, sum;
        clr_gaussian_correlate(process, row, block, correlation, decline);
        for (size_t lane = 0; lane < CLR_LANES; lane++)
            sum[lane] = (float)process->signal * correlation[lane] + (float)CLR_OFFSET_VARIANCE;
        for (size_t i = 0; i < row; i++) {
            float entry = (float)entries[i];
#pragma GCC unroll 8
            for (size_t lane = 0; lane < CLR_LANES; lane++)
                sum[lane] -= entry * whitened[i][lane];
        }
        float scale = (float)(1 / entries[row]);
        for (size_t lane = 0; lane < CLR_LANES; lane++)
            whitened[row][lane] = sum[lane] * scale;
    }
}
