#include "tools/cli/command.h"

#include "records/base/text.h"
#include "support/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 64, HELP_COLUMN = 28 };

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void print_row(FILE *out, int used, const char *help)
{
    if (used >= HELP_COLUMN - 1) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s%s\n", HELP_COLUMN - used, "", help);
}

static void print_command_help(const char *title, const clr_command *command)
{
    const char *operands = command->operands ? command->operands : "";
    printf("Usage: %s%s%s [OPTIONS]%s\n\n%s\n", title, *operands ? " " : "", operands,
           command->takes_program ? " -- PROGRAM..." : "", command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    puts("\nOptions:");
    for (const clr_option *option = command->options; option && option->name; option++) {
        int used = printf("  --%s %s", option->name, option->value ? option->value : "");
        print_row(stdout, used, option->help);
    }
    print_row(stdout, printf("  --help"), "print this text");
    print_row(stdout, printf("  --version"), "print the version");
    printf("\nExample:\n  %s\n", command->example);
}

static void print_program_help(FILE *out, const char *program, const char *summary,
                               const clr_command *const *commands, size_t count)
{
    fprintf(out, "Usage: %s COMMAND [OPTIONS]\n\n%s\n\nCommands:\n", program, summary);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    fprintf(out, "\nExample:\n  %s\n\n'%s COMMAND --help' describes a command.\n",
            commands[0]->example, program);
}

static clrec_status fail_unknown(const char *what, const char *dashes, const char *word,
                                 const char *const *names, size_t count, clrec_error *error)
{
    const char *closest = clr_closest_word(word, names, count);
    if (closest)
        return clr_fail(error, CLREC_BAD_INPUT, "unknown %s '%s%s'; did you mean '%s%s'?", what,
                        dashes, word, dashes, closest);
    return clr_fail(error, CLREC_BAD_INPUT, "unknown %s '%s%s'", what, dashes, word);
}

/* Parses the option at **words, and steps over its value if that is a word of its own. */
static clrec_status parse_option(const clr_command *command, char ***words, json_t *options,
                                 clrec_error *error)
{
    const char *word = **words;
    if (word[1] != '-')
        return clr_fail(error, CLREC_BAD_INPUT, "unknown option '%s'", word);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    const char *text = strchr(word, '=');
    const char *names[MAX_NAMES];
    size_t count = 0;
    for (const clr_option *option = command->options; option && option->name; option++) {
        if (count < MAX_NAMES)
            names[count++] = option->name;
        if (strcmp(option->name, name) != 0)
            continue;
        if (option->kind == CLR_OPTION_FLAG && text)
            return clr_fail(error, CLREC_BAD_INPUT, "--%s takes no value", name);
        if (option->kind == CLR_OPTION_FLAG)
            return clr_option_store(option, "", options, error);
        if (!text && !(*words)[1])
            return clr_fail(error, CLREC_BAD_INPUT, "--%s needs %s", name, option->value);
        return clr_option_store(option, text ? text + 1 : *++*words, options, error);
    }
    return fail_unknown("option", "--", name, names, count, error);
}

static clrec_status parse(const clr_command *command, char **words, clr_arguments *arguments,
                          clrec_error *error)
{
    bool only_operands = false;
    for (; *words && !arguments->rest; words++) {
        if (only_operands || (*words)[0] != '-' || !(*words)[1])
            arguments->operands[arguments->operand_count++] = *words;
        else if (strcmp(*words, "--") != 0)
            CLR_TRY(parse_option(command, &words, arguments->options, error));
        else if (command->takes_program)
            arguments->rest = words + 1;
        else
            only_operands = true;
    }
    if (command->takes_program && (!arguments->rest || !arguments->rest[0]))
        return clr_fail(error, CLREC_BAD_INPUT, "name the program to run after '--'");
    if (arguments->operand_count < command->min_operands)
        return clr_fail(error, CLREC_BAD_INPUT, "expected %s", command->operands);
    if (arguments->operand_count > command->max_operands)
        return clr_fail(error, CLREC_BAD_INPUT, "unexpected argument '%s'",
                        arguments->operands[command->max_operands]);
    return CLREC_OK;
}

static int print_version(const char *program)
{
    printf("%s %s\n", program, CLR_VERSION);
    return CLR_EXIT_DONE;
}

static int run_command(const char *program, const clr_command *command, char **words)
{
    char title[64];
    snprintf(title, sizeof title, "%s%s%s", program, command->name ? " " : "",
             command->name ? command->name : "");
    size_t count = 0;
    for (bool ours = true; words[count]; count++) {
        ours = ours && strcmp(words[count], "--") != 0;
        if (ours && is_help(words[count])) {
            print_command_help(title, command);
            return CLR_EXIT_DONE;
        }
        if (ours && strcmp(words[count], "--version") == 0)
            return print_version(program);
    }
    clr_arguments arguments = {.options = clr_must(json_object()),
                               .operands = clr_alloc(count + 1, sizeof(char *))};
    clrec_error error;
    int code = CLR_EXIT_USAGE;
    if (parse(command, words, &arguments, &error) == CLREC_OK)
        code = command->run(&arguments);
    else
        fprintf(stderr, "error: %s\nSee '%s --help'.\n", error.message, title);
    json_decref(arguments.options);
    free(arguments.operands);
    return code;
}

static int dispatch(const char *program, const char *summary, const clr_command *const *commands,
                    size_t count, int argc, char **argv)
{
    if (!commands[0]->name)
        return run_command(program, commands[0], argv + 1);
    if (argc < 2 || is_help(argv[1]) || strcmp(argv[1], "help") == 0) {
        print_program_help(argc < 2 ? stderr : stdout, program, summary, commands, count);
        return argc < 2 ? CLR_EXIT_USAGE : CLR_EXIT_DONE;
    }
    if (strcmp(argv[1], "--version") == 0)
        return print_version(program);
    const char *names[MAX_NAMES];
    size_t named = 0;
    for (; named < count && named < MAX_NAMES; named++) {
        names[named] = commands[named]->name;
        if (strcmp(names[named], argv[1]) == 0)
            return run_command(program, commands[named], argv + 2);
    }
    clrec_error error;
    fail_unknown("command", "", argv[1], names, named, &error);
    fprintf(stderr, "error: %s\nSee '%s --help'.\n", error.message, program);
    return CLR_EXIT_USAGE;
}

int clr_cli_main(const char *program, const char *summary, const clr_command *const *commands,
                 size_t count, int argc, char **argv)
{
    int code = dispatch(program, summary, commands, count, argc, argv);
    bool flushed = fflush(stdout) == 0;
    if (flushed && !ferror(stdout))
        return code;
    clrec_error error;
    /* After an earlier failure, errno is some other call's. */
    if (flushed)
        clr_error_set(&error, CLREC_IO, "cannot write the output; is its disk full?");
    else
        clr_error_set_errno(&error, "cannot write the output");
    return clr_cli_fail(&error);
}
