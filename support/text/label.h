/*
 * Formats times and amounts for people, with three significant digits and a unit. The programs'
 * summaries and reports use it. The result is rounded, so JSON output must carry the number itself.
 */
#ifndef CLR_SUPPORT_TEXT_LABEL_H
#define CLR_SUPPORT_TEXT_LABEL_H

#include <jansson.h>

/* A short text returned by value, for use as a printf argument. */
typedef struct clr_label {
    char text[32];
} clr_label;

/* "2.91 ms" */
clr_label clr_label_time(double time_ns);

/* "47.2 TFLOP/s" from 47.2e12 and "FLOP/s"; "1.50 MB" from 1.5e6 and "B". */
clr_label clr_label_amount(double amount, const char *unit);

typedef struct clr_sizes_label {
    char text[72];
} clr_sizes_label;

/* An array of work sizes as "64x4", and anything else as "auto". */
clr_sizes_label clr_label_sizes(const json_t *sizes);

#endif
