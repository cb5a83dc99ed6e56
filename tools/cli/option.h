/*
 * One command-line option: its row in a command's table, and how its text becomes a JSON value.
 * command.c calls this for each option given. A value that does not fit is refused with what was
 * expected, so commands need not check it again.
 */
#ifndef CLR_TOOLS_CLI_OPTION_H
#define CLR_TOOLS_CLI_OPTION_H

#include "records/base/error.h"

#include <jansson.h>

typedef enum clr_option_kind {
    CLR_OPTION_FLAG,
    CLR_OPTION_TEXT,
    CLR_OPTION_CHOICE,   /* one of the words in `value`, which are separated by | */
    CLR_OPTION_NUMBER,   /* a whole number from 0 */
    CLR_OPTION_POSITIVE, /* a whole number from 1 */
    CLR_OPTION_SECONDS,  /* a real above 0 */
    CLR_OPTION_MILLISECONDS,
    CLR_OPTION_TEXTS, /* may be repeated; an array of strings */
    CLR_OPTION_VALUES /* "m=64,n=32", may be repeated; an array of objects */
} clr_option_kind;

typedef struct clr_option {
    const char *name; /* without the dashes; NULL ends a table */
    clr_option_kind kind;
    const char *value; /* how the help names the value */
    const char *help;
} clr_option;

/* Checks `text`, which a flag ignores, against the option's kind, and stores it in `options`. */
CLR_CHECKED clrec_status clr_option_store(const clr_option *option, const char *text,
                                          json_t *options, clrec_error *error);

/* A new object with the values of every use of a CLR_OPTION_VALUES option. The last one wins. */
json_t *clr_option_merge_values(const json_t *options, const char *name);

#endif
