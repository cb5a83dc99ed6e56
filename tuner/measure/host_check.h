/*
 * Compares one argument's bytes with what is expected, on the host. This has the last word on
 * whether a result is right, and words the message when it is not. Where nothing is expected, it
 * makes fingerprints by which variants are compared with each other.
 */
#ifndef CLR_TUNER_MEASURE_HOST_CHECK_H
#define CLR_TUNER_MEASURE_HOST_CHECK_H

#include "tuner/measure/dataset.h"

/* True if `got` is right. If not, `why` names the argument, the index and both values. */
bool clr_data_is_right(const clr_data *data, const unsigned char *got, clr_text *why);

/* The same where nothing is expected: every element of an output is written, and is a number. */
bool clr_data_is_plausible(const clr_data *data, const unsigned char *got, clr_text *why);

/*
 * Appends a few numbers that stand for an output, each as [value, allowed difference]. Outputs that
 * agree within the tolerance have fingerprints that agree.
 */
void clr_data_fingerprint(const clr_data *data, const unsigned char *got, json_t *fingerprint);

/* The largest difference, in units of what is allowed: up to 1, they agree. */
double clr_fingerprint_distance(const json_t *a, const json_t *b);

#endif
