/* Plain passes over the bytes of test data, on all cores when the data is large. */
#ifndef CLR_TUNER_MEASURE_BULK_H
#define CLR_TUNER_MEASURE_BULK_H

#include <stdbool.h>
#include <stddef.h>

void clr_bulk_copy(unsigned char *to, const unsigned char *from, size_t bytes);
void clr_bulk_poison(unsigned char *to, size_t bytes);
void clr_bulk_invert(unsigned char *to, size_t bytes);

/* Whether every scalar of `a` differs in some bit from the one at its place in `b`. */
bool clr_bulk_all_differ(const unsigned char *a, const unsigned char *b, size_t bytes,
                         unsigned scalar_bytes);

#endif
