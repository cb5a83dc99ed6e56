/*
 * Converts numbers to and from text as Python does, for expressions and for the macros that kernels
 * get. The library runs inside programs that may have set any locale, and the results must not
 * depend on it.
 */
#ifndef CLR_RECORDS_EXPR_NUMBER_H
#define CLR_RECORDS_EXPR_NUMBER_H

#include "records/base/text.h"

#include <stdint.h>

/* Reads digits of the base, with single underscores between. Returns their end, or `text`. */
const char *clr_digits_scan(const char *text, unsigned base, uint64_t *value, bool *overflow);

/* Reads an unsigned decimal such as "1", ".5" or "2.e-3". Returns its end, or `text`. */
const char *clr_real_scan(const char *text, double *real);

/* Appends the shortest text that reads back as `real`. */
void clr_real_print(clr_text *out, double real);

/* Rounds the exact value to that many decimals, ties to even. */
double clr_real_round(double real, int64_t decimals);

#endif
