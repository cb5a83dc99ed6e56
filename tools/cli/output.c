#include "tools/cli/output.h"

#include <stdarg.h>
#include <stdio.h>

int clr_cli_fail(const clrec_error *error)
{
    fprintf(stderr, "error: %s\n", error->message);
    switch (error->status) {
    case CLREC_BAD_INPUT:
    case CLREC_NEWER_FORMAT:
        return CLR_EXIT_USAGE;
    case CLREC_NOT_FOUND:
    case CLREC_WOULD_COMPILE:
        return CLR_EXIT_NOTHING_FOUND;
    default:
        return CLR_EXIT_FAILED;
    }
}

void clr_cli_warn(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    fputs("warning: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
}

void clr_cli_warn_of_damage(size_t *count, const char *message)
{
    enum { MAX_WARNINGS = 10 };
    if (++*count <= MAX_WARNINGS)
        clr_cli_warn("%s", message);
    else if (*count == MAX_WARNINGS + 1)
        clr_cli_warn("there is more damage: `clrecords verify` lists all of it");
}

void clr_cli_warn_each(const json_t *messages)
{
    for (size_t i = 0; i < json_array_size(messages); i++)
        clr_cli_warn("%s", json_string_value(json_array_get(messages, i)));
}

void clr_cli_print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENCODE_ANY);
    putchar('\n');
}
