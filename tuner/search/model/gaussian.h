/*
 * Gaussian process regression over points. Each observed or pending point is a *row* of the
 * covariance matrix K. Only K's Cholesky factor L is stored, and it grows by one row at a time, so
 * a new point costs quadratic and not cubic work. To *whiten* a vector is to multiply it by the
 * inverse of L.
 *
 * surrogate.c owns the process and keeps it within CLR_MAX_ROWS. acquisition.c predicts from it.
 * The process holds no scores: callers pass them in, since ranks change with every result.
 */
#ifndef CLR_TUNER_SEARCH_MODEL_GAUSSIAN_H
#define CLR_TUNER_SEARCH_MODEL_GAUSSIAN_H

#include "tuner/search/model/features.h"

#include <math.h>

enum { CLR_MAX_ROWS = 18 * CLR_LANES };

/* The variance of the unknown mean. */
#define CLR_OFFSET_VARIANCE 0.5

typedef struct clr_gaussian {
    const clr_features *features;
    double *weights;      /* of the features */
    double signal, noise; /* variances */
    size_t rows;
    clr_lanes *blocks; /* the rows' features */
    double *factor;    /* lower triangular, packed */
} clr_gaussian;

void clr_gaussian_init(clr_gaussian *process, const clr_features *features);
void clr_gaussian_clear(clr_gaussian *process);

void clr_gaussian_append(clr_gaussian *process, const uint32_t *point);

/* Computes the factor anew. Call it after changing a weight or a variance. */
void clr_gaussian_refactor(clr_gaussian *process);

/*
 * Whitens a vector with a value for each row, in place. A NaN stands for a value not yet known,
 * which is taken to be what the rows before it predict.
 */
void clr_gaussian_whiten(const clr_gaussian *process, double *values);

/*
 * Computes the whitened covariances between the process's rows and a block's points. The rows of
 * `whitened` before `first` must already hold theirs.
 */
void clr_gaussian_project(const clr_gaussian *process, clr_lanes *block, size_t first,
                          clr_lanes *whitened);

/*
 * The correlation of a row with each point of a block. `decline` gets minus its derivative by the
 * distance.
 */
void clr_gaussian_correlate(const clr_gaussian *process, size_t row, clr_lanes *block,
                            float *correlation, float *decline);

/* Takes a few steps towards the weights and variances that best explain the rows' scores. */
void clr_gaussian_fit(clr_gaussian *process, const double *scores);

/* The block that holds a row's features. */
static inline clr_lanes *clr_gaussian_block(const clr_gaussian *process, size_t row)
{
    return process->blocks + row / CLR_LANES * process->features->count;
}

/* Where a row of a packed triangle begins. */
static inline size_t clr_packed(size_t row)
{
    return row * (row + 1) / 2;
}

static inline float clr_feature_distance(float a, float b)
{
    float difference = fabsf(a - b);
    return difference < 1 ? difference : 1;
}

#endif
