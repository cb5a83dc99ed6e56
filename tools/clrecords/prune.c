#include "manage/prune/prune.h"
#include "records/store/files.h"
#include "tools/clrecords/reading.h"

#include <string.h>

static void print(json_t *removals, bool dry_run, bool as_json)
{
    clr_text text = {0};
    int64_t bytes = 0;
    for (size_t i = 0; i < json_array_size(removals); i++) {
        const json_t *removal = json_array_get(removals, i);
        bytes += clr_json_int(removal, "bytes", 0);
        clr_text_printf(&text, "%s: %s\n", clr_json_string(removal, "path", ""),
                        clr_json_string(removal, "reason", ""));
    }
    clr_text_printf(&text, "%s %s\n", dry_run ? "would free" : "freed",
                    clr_label_amount((double)bytes, "B").text);
    json_t *json = json_pack("{sb sI sO}", "dry_run", dry_run, "bytes", (json_int_t)bytes,
                             "removed", removals);
    if (as_json)
        clr_cli_print_json(json);
    else
        clr_cli_print_text(&text);
    json_decref(json);
    clr_text_free(&text);
}

static int run(const clr_arguments *arguments)
{
    const json_t *given = arguments->options;
    const char *trials = clr_json_string(given, "trials", NULL);
    clr_prune_options options = {
        .dry_run = clr_json_flag(given, "dry-run"),
        .learned = clr_json_flag(given, "learned"),
        .damaged = clr_json_flag(given, "damaged"),
        .trials = !trials                      ? CLR_PRUNE_NO_TRIALS
                  : strcmp(trials, "all") == 0 ? CLR_PRUNE_ALL_TRIALS
                                               : CLR_PRUNE_STALE_TRIALS,
    };
    clrec_error error;
    clr_store *store;
    if (clr_store_open(arguments->operands[0], false, &store, &error) != CLREC_OK)
        return clr_cli_fail(&error);
    json_t *removals = NULL;
    clrec_status status = CLREC_OK;
    if (!options.dry_run &&
        clr_store_lock_exclusive(store, clr_json_flag(given, "wait"), &error) != CLREC_OK)
        status = clr_fail(&error, CLREC_FAILED,
                          "%s, and may need what no record lists yet: nothing was removed. Try "
                          "again later, or give --wait",
                          error.message);
    if (status == CLREC_OK)
        status = clr_prune(store, &options, &removals, &error);
    if (status == CLREC_OK)
        print(removals, options.dry_run, clr_json_flag(given, "json"));
    json_decref(removals);
    clr_store_close(store);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {
    {"dry-run", CLR_OPTION_FLAG, NULL, "only say what would go"},
    {"trials", CLR_OPTION_CHOICE, "stale|all", "also the trials of edited operations, or all"},
    {"learned", CLR_OPTION_FLAG, NULL, "also the programs that `clrecords exec` learned"},
    {"damaged", CLR_OPTION_FLAG, NULL, "also damaged records and journal lines"},
    {"wait", CLR_OPTION_FLAG, NULL, "wait for programs that are writing to the store"},
    {"json", CLR_OPTION_FLAG, NULL, "print what was removed as JSON"},
    {0},
};

const clr_command clr_command_prune = {
    .name = "prune",
    .operands = "DIR",
    .summary = "Remove what no record needs",
    .details = "Removes binaries that no record lists, unused sources and data, and temporary\n"
               "files. An intact record and all that it needs always stay.",
    .example = "clrecords prune tuning-records --dry-run",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
