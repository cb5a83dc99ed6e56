/* Samples of one variant's time, and when there are enough of them. */
#ifndef CLR_TUNER_MEASURE_SAMPLES_H
#define CLR_TUNER_MEASURE_SAMPLES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CLR_MAX_SAMPLES = 101 };

typedef struct clr_samples {
    double ns[CLR_MAX_SAMPLES];
    size_t count;
    int64_t launches;
    double spent_ns; /* on all samples, those dropped as warm-up too */
} clr_samples;

typedef struct clr_estimate {
    double median;
    double spread; /* half the interquartile range */
    double error;  /* half the width of the median's 95% interval */
} clr_estimate;

/* Sorts the values. */
clr_estimate clr_estimate_of(double *values, size_t count);
clr_estimate clr_samples_estimate(const clr_samples *samples);

/* A sample well under all before it shows that those were taken while the clocks ramped up. */
void clr_samples_add(clr_samples *samples, double time_ns);

/*
 * The race: a variant far behind `best_ns` needs one sample, one a little behind needs three, and a
 * close one goes on until its figure is steady. With a `best_ns` of 0 every variant is close.
 */
bool clr_samples_suffice(const clr_samples *samples, double best_ns);

/* Whether a first, cold launch is already enough to rule the variant out. */
bool clr_first_launch_suffices(double time_ns, double best_ns);

/* The ratio a / b of samples that were taken in turns, one for one. */
clr_estimate clr_samples_ratio(const clr_samples *a, const clr_samples *b);

#endif
