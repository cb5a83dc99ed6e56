/* The values of command-line options. */
#ifndef CLR_TOOLS_CLI_VALUES_H
#define CLR_TOOLS_CLI_VALUES_H

#include "tools/cli/command.h"

/* Checks `text` (NULL for a flag) against the option's kind, and stores it in `options`. */
CLR_CHECKED clrec_status clr_option_store(const clr_option *option, const char *text,
                                          json_t *options, clrec_error *error);

#endif
