/*
 * How all three programs print errors, warnings and JSON. Errors and warnings go to stderr, so that
 * stdout holds only what was asked for. The mapping from a status to an exit code is here, and
 * scripts depend on it.
 */
#ifndef CLR_TOOLS_CLI_OUTPUT_H
#define CLR_TOOLS_CLI_OUTPUT_H

#include "records/base/error.h"
#include "support/text/label.h"

#include <jansson.h>

enum { CLR_EXIT_DONE = 0, CLR_EXIT_FAILED = 1, CLR_EXIT_USAGE = 2, CLR_EXIT_NOTHING_FOUND = 3 };

/* Prints the error to stderr and returns the exit code for its status. */
int clr_cli_fail(const clrec_error *error);

/* Prints "warning: ..." and a newline to stderr. */
void clr_cli_warn(const char *format, ...) CLR_PRINTF(1, 2);

/* Warns of damage in a store and counts it. After ten warnings it refers to `clrecords verify`. */
void clr_cli_warn_of_damage(size_t *count, const char *message);

/* Prints each string of a JSON array, which may be NULL, as a warning. */
void clr_cli_warn_each(const json_t *messages);

/* Prints indented JSON and a newline to stdout. */
void clr_cli_print_json(const json_t *value);

#endif
