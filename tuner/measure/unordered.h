/*
 * Compares an output whose elements may come in any order, as when atomics hand out the places.
 * host_check.c calls it. The output is right if its elements can be paired one to one with the
 * expected ones, each pair within the tolerance. A vector or a struct moves as a whole.
 */
#ifndef CLR_TUNER_MEASURE_UNORDERED_H
#define CLR_TUNER_MEASURE_UNORDERED_H

#include "tuner/measure/dataset.h"

/* True if there is such a pairing. If not, *stray is an element of `got` that has no partner. */
bool clr_unordered_match(const clr_data *data, const unsigned char *got, size_t *stray);

/* As clr_data_fingerprint, with numbers that no order of the elements changes. */
void clr_unordered_fingerprint(const clr_data *data, const unsigned char *got, json_t *fingerprint);

#endif
