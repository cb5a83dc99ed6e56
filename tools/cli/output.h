/* What the command layers print alike. */
#ifndef CLR_TOOLS_CLI_OUTPUT_H
#define CLR_TOOLS_CLI_OUTPUT_H

#include "records/base/error.h"
#include "support/text/label.h"

#include <jansson.h>

/* Prints the error to stderr and returns the exit code for its status. */
int clr_cli_fail(const clrec_error *error);

/* Prints "warning: ..." and a newline to stderr. */
void clr_cli_warn(const char *format, ...) CLR_PRINTF(1, 2);

/* Prints indented JSON and a newline to stdout. */
void clr_cli_print_json(const json_t *value);

#endif
