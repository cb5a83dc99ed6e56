/*
 * The command-line framework of all three programs. A command is a clr_command: one table describes
 * its options, and serves both to parse them and to print the help, so the two cannot disagree. A
 * command's `run` gets options that are already checked, calls into the libraries, prints, and
 * returns an exit code.
 */
#ifndef CLR_TOOLS_CLI_COMMAND_H
#define CLR_TOOLS_CLI_COMMAND_H

#include "records/base/error.h"
#include "tools/cli/option.h"
#include "tools/cli/output.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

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
