#include "tuner/measure/samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double FAR_BEHIND = 1.5, BEHIND = 1.1, STEADY = 0.01, STILL_RAMPING = 0.97;
static const double RAMP_NS = 200e6, ENOUGH_NS = 150e6;
/* Under this, what a first launch adds can outweigh the kernel; and another launch is cheap. */
static const double TRUSTED_FIRST_LAUNCH_NS = 1e6;
/* A launch loses up to this when the device gives a turn to a display or another process. */
static const double INTERRUPTION_NS = 5e6;
/* Two readings this close agree, and one this far past the finals' cutoff is out of them. */
static const double AGREEMENT = 1.03;
enum { MAX_RACE_SAMPLES = 25 };

static int ascending(const void *a, const void *b)
{
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left > right) - (left < right);
}

static double quantile(const double *sorted, size_t count, double fraction)
{
    double place = fraction * (double)(count - 1);
    size_t below = (size_t)place;
    size_t above = below + 1 < count ? below + 1 : below;
    return sorted[below] + (place - (double)below) * (sorted[above] - sorted[below]);
}

clr_estimate clr_estimate_of(double *values, size_t count)
{
    if (!count)
        return (clr_estimate){0};
    qsort(values, count, sizeof *values, ascending);
    double range = quantile(values, count, 0.75) - quantile(values, count, 0.25);
    /* The notch of a box plot (McGill, Tukey and Larsen, 1978). */
    return (clr_estimate){quantile(values, count, 0.5), range / 2,
                          1.58 * range / sqrt((double)count)};
}

clr_estimate clr_samples_estimate(const clr_samples *samples)
{
    double values[CLR_MAX_SAMPLES];
    memcpy(values, samples->ns, samples->count * sizeof *values);
    return clr_estimate_of(values, samples->count);
}

static double least(const clr_samples *samples)
{
    double found = INFINITY;
    for (size_t i = 0; i < samples->count; i++)
        found = fmin(found, samples->ns[i]);
    return found;
}

void clr_samples_add(clr_samples *samples, double time_ns)
{
    if (samples->spent_ns < RAMP_NS && time_ns < STILL_RAMPING * least(samples))
        samples->count = 0;
    if (samples->count < CLR_MAX_SAMPLES)
        samples->ns[samples->count++] = time_ns;
    samples->spent_ns += time_ns;
}

bool clr_samples_suffice(const clr_samples *samples, double best_ns)
{
    size_t count = samples->count;
    double behind = best_ns > 0 ? least(samples) / best_ns : 1;
    if (count < 3)
        return count == 2 && behind > FAR_BEHIND;
    if (behind > BEHIND || samples->spent_ns > ENOUGH_NS || count >= MAX_RACE_SAMPLES)
        return true;
    clr_estimate estimate = clr_samples_estimate(samples);
    return count >= 5 && estimate.error <= STEADY * estimate.median;
}

bool clr_time_is_behind(double time_ns, double best_ns)
{
    return best_ns > 0 && time_ns > BEHIND * best_ns;
}

bool clr_first_launch_counts(double time_ns, double best_ns, double cutoff_ns)
{
    double mark_ns = cutoff_ns >= best_ns ? AGREEMENT * cutoff_ns : FAR_BEHIND * best_ns;
    return best_ns > 0 && time_ns > mark_ns && time_ns > TRUSTED_FIRST_LAUNCH_NS;
}

bool clr_first_launch_suffices(double time_ns, double best_ns)
{
    return best_ns > 0 && time_ns > FAR_BEHIND * best_ns && time_ns - best_ns > INTERRUPTION_NS;
}

bool clr_readings_rule_out(double one_ns, double other_ns, double best_ns, double cutoff_ns)
{
    double shorter_ns = fmin(one_ns, other_ns);
    return clr_first_launch_counts(shorter_ns, best_ns, cutoff_ns) &&
           fmax(one_ns, other_ns) <= AGREEMENT * shorter_ns;
}

clr_estimate clr_samples_ratio(const clr_samples *a, const clr_samples *b)
{
    double ratios[CLR_MAX_SAMPLES];
    size_t count = a->count < b->count ? a->count : b->count;
    for (size_t i = 0; i < count; i++)
        ratios[i] = a->ns[i] / b->ns[i];
    return clr_estimate_of(ratios, count);
}
