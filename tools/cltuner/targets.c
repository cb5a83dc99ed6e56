#include "tuner/offline/targets.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"

#include <stdio.h>

enum { TARGETS_A_LINE = 10 };

static void print_compiler(const json_t *compiler)
{
    const json_t *targets = json_object_get(compiler, "targets");
    printf("%s: %s", clr_json_string(compiler, "name", ""),
           clr_json_string(compiler, "version", clr_json_string(compiler, "error", "")));
    for (size_t i = 0; i < json_array_size(targets); i++)
        printf("%s%s", i % TARGETS_A_LINE ? " " : "\n  ",
               json_string_value(json_array_get(targets, i)));
    puts("");
}

static int run(const clr_arguments *arguments)
{
    json_t *compilers = clr_offline_compilers(NULL);
    json_t *report = clr_must(json_pack("{so}", "compilers", compilers));
    if (clr_json_flag(arguments->options, "json"))
        clr_cli_print_json(report);
    else
        for (size_t i = 0; i < json_array_size(compilers); i++)
            print_compiler(json_array_get(compilers, i));
    json_decref(report);
    return CLR_EXIT_DONE;
}

static const clr_option OPTIONS[] = {
    {"json", CLR_OPTION_FLAG, NULL, "print JSON"},
    {0},
};

const clr_command clr_command_targets = {
    .name = "targets",
    .operands = "",
    .summary = "List the compilers here that need no GPU, and their targets",
    .details = "A missing compiler is listed with the package that has it.",
    .example = "cltuner targets",
    .options = OPTIONS,
    .run = run,
};
