/* Command lines: one table describes a command's options, parses them and prints its help. */
#ifndef CLR_TOOLS_CLI_COMMAND_H
#define CLR_TOOLS_CLI_COMMAND_H

#include "records/base/error.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { CLR_EXIT_DONE = 0, CLR_EXIT_FAILED = 1, CLR_EXIT_USAGE = 2, CLR_EXIT_NOTHING_FOUND = 3 };

typedef enum clr_option_kind {
    CLR_OPTION_FLAG,
    CLR_OPTION_TEXT,
    CLR_OPTION_CHOICE,   /* one of the words in `value`, which are separated by | */
    CLR_OPTION_NUMBER,   /* a whole number from 0 */
    CLR_OPTION_POSITIVE, /* a whole number from 1 */
    CLR_OPTION_SECONDS,  /* a real above 0 */
    CLR_OPTION_TEXTS,    /* may be repeated; an array of strings */
    CLR_OPTION_VALUES    /* "m=64,n=32", may be repeated; an array of objects */
} clr_option_kind;

typedef struct clr_option {
    const char *name; /* without the dashes; NULL ends a table */
    clr_option_kind kind;
    const char *value; /* how the help names the value */
    const char *help;
} clr_option;

/* A parsed command line. Strings are bytes, and need not be UTF-8. */
typedef struct clr_arguments {
    json_t *options; /* by name, only those given: read them with clr_json_string and its kin */
    char **operands; /* NULL-terminated */
    size_t operand_count;
    char **rest; /* the NULL-terminated words after "--", if the command takes a program */
} clr_arguments;

typedef struct clr_command {
    const char *name;     /* NULL for a program without subcommands */
    const char *operands; /* for the help: "DIR NAME" */
    const char *summary;  /* one line */
    const char *details;  /* may be NULL */
    const char *example;
    const clr_option *options; /* may be NULL */
    size_t min_operands, max_operands;
    bool takes_program;                         /* requires "-- PROGRAM..." */
    int (*run)(const clr_arguments *arguments); /* returns the exit code */
} clr_command;

/* A program's main: handles --help, --version and bad usage, or runs the command named. */
int clr_cli_main(const char *program, const char *summary, const clr_command *const *commands,
                 size_t count, int argc, char **argv);

#endif
