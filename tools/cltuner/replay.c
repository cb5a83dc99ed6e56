#include "tuner/replay/replay.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tuner/hints/file.h"

#include <stdlib.h>

static clrec_status read_table(const char *path, clr_time_table *table, clrec_error *error)
{
    CLR_TRY(clr_time_table_read(path, table, error));
    if (table->repeated)
        clr_cli_warn(
            "%s: %zu rows repeat another row's parameters; the fastest of each counts. A "
            "table should hold one shape on one device, with every parameter before time_ms",
            path, table->repeated);
    return CLREC_OK;
}

static clr_replay_options replay_options(const json_t *given)
{
    int64_t batch = clr_json_int(given, "batch", 1);
    return (clr_replay_options){
        .search = {.strategy = clr_json_string(given, "strategy", NULL),
                   .seed = (uint64_t)clr_json_int(given, "seed", 0),
                   .budget = (uint64_t)clr_json_int(given, "budget", 0),
                   .parallel = batch < UINT32_MAX ? (uint32_t)batch : UINT32_MAX},
        .rolling = clr_json_flag(given, "rolling"),
        .timed = clr_json_flag(given, "timing")};
}

static int run(const clr_arguments *arguments)
{
    const json_t *warm_paths = json_object_get(arguments->options, "warm");
    clr_replay_options options = replay_options(arguments->options);
    options.warm_count = json_array_size(warm_paths);
    clr_time_table table, *warm = clr_alloc(options.warm_count, sizeof *warm);
    options.warm = warm;

    clrec_error error;
    json_t *result = NULL;
    clrec_status status = read_table(arguments->operands[0], &table, &error);
    for (size_t i = 0; i < options.warm_count && status == CLREC_OK; i++)
        status = read_table(json_string_value(json_array_get(warm_paths, i)), &warm[i], &error);
    json_t *hints = clr_must(json_array());
    options.hints = hints;
    if (status == CLREC_OK)
        status = clr_hints_read(json_object_get(arguments->options, "hints"), hints, &error);
    if (status == CLREC_OK)
        status = clr_replay(&table, &options, &result, &error);
    if (status == CLREC_OK) {
        clr_cli_print_json(result);
        if (json_is_null(json_object_get(result, "best")))
            status = clr_fail(&error, CLREC_NOT_FOUND, "every variant that was tried had failed");
    }
    json_decref(result);
    json_decref(hints);
    for (size_t i = 0; i < options.warm_count; i++)
        clr_time_table_clear(&warm[i]);
    free(warm);
    clr_time_table_clear(&table);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {
    {"budget", CLR_OPTION_POSITIVE, "VARIANTS", "how many rows to try (default: while it gains)"},
    {"seed", CLR_OPTION_NUMBER, "N", "the same seed gives the same search (default 0)"},
    {"strategy", CLR_OPTION_CHOICE, CLR_SEARCH_STRATEGIES, "how to choose (default auto)"},
    {"batch", CLR_OPTION_POSITIVE, "N", "choose N rows before learning their times (default 1)"},
    {"rolling", CLR_OPTION_FLAG, NULL, "keep a batch pending, as tune does with its builders"},
    {"warm", CLR_OPTION_TEXTS, "TABLE.csv", "start warm from another device's or shape's table"},
    {"hints", CLR_OPTION_TEXTS, "FILE", "start warm from a file of hints, as tune does"},
    {"timing", CLR_OPTION_FLAG, NULL, "also report the CPU time that choosing took"},
    {"json", CLR_OPTION_FLAG, NULL, "print JSON, as it does anyway"},
    {0},
};

const clr_command clr_command_replay = {
    .name = "replay",
    .operands = "TABLE.csv",
    .summary = "Run a search over recorded times, without a device",
    .details = "The table has a column for each parameter, then time_ms, which is empty where a\n"
               "variant failed. Later columns are ignored. A combination with no row is invalid.",
    .example = "cltuner replay times.csv --budget 100 --seed 1",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
