/* What the command layers print alike. */
#ifndef CLR_CLI_OUTPUT_H
#define CLR_CLI_OUTPUT_H

#include "records/base/error.h"

#include <jansson.h>

/* Prints the error to stderr and returns the exit code for its status. */
int clr_cli_fail(const clrec_error *error);

/* Prints "warning: ..." and a newline to stderr. */
void clr_cli_warn(const char *format, ...) CLR_PRINTF(1, 2);

/* Prints indented JSON and a newline to stdout. */
void clr_cli_print_json(const json_t *value);

/* A short text returned by value, for use as a printf argument. */
typedef struct clr_label {
    char text[32];
} clr_label;

/* "2.91 ms" */
clr_label clr_label_time(double time_ns);

/* "47.2 TFLOP/s" from 47.2e12 and "FLOP/s"; "1.50 MB" from 1.5e6 and "B". */
clr_label clr_label_amount(double amount, const char *unit);

#endif
