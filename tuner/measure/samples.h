/*
 * Samples of one variant's time, and the rule for when there are enough. It is plain arithmetic,
 * with no driver calls.
 *
 * Variants race against the best time so far, so that losers take little of the device. One over
 * 1.5 times the best gets two samples, and one over 1.1 times gets three, which are of fewer
 * launches. A closer one goes on until its median is known to 1%, for at most 25 samples or 150 ms.
 * A launch of over a millisecond is dearer and steadier, so there two readings that agree can end
 * the race.
 */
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
 * Whether there are enough samples, by the rule above. With a `best_ns` of 0 every variant counts
 * as close.
 */
bool clr_samples_suffice(const clr_samples *samples, double best_ns);

bool clr_time_is_behind(double time_ns, double best_ns);

/*
 * Whether a first, cold launch is so long and so far behind that it can count as a sample.
 * `cutoff_ns` is the time that a finalist needs; one under the best means that there are no finals.
 */
bool clr_first_launch_counts(double time_ns, double best_ns, double cutoff_ns);

/* Whether it is further behind than an interruption could have put it. */
bool clr_first_launch_suffices(double time_ns, double best_ns);

/* Whether two readings are both that long and that far behind, and agree to 3%. */
bool clr_readings_rule_out(double one_ns, double other_ns, double best_ns, double cutoff_ns);

/* The ratio a / b of samples that were taken in turns, one for one. */
clr_estimate clr_samples_ratio(const clr_samples *a, const clr_samples *b);

#endif
