#include "manage/merge/merge.h"
#include "support/base/alloc.h"
#include "tools/clrecords/reading.h"

#include <stdio.h>
#include <stdlib.h>

static void print(const clr_merge_counts *counts, size_t damaged, bool as_json)
{
    if (!as_json) {
        printf(
            "records added: %zu, records replaced: %zu, trials added: %zu, binaries added: %zu\n",
            counts->records_added, counts->records_replaced, counts->trials_added,
            counts->binaries_added);
        return;
    }
    json_t *json = json_pack("{sI sI sI sI sI}", "records_added", (json_int_t)counts->records_added,
                             "records_replaced", (json_int_t)counts->records_replaced,
                             "trials_added", (json_int_t)counts->trials_added, "binaries_added",
                             (json_int_t)counts->binaries_added, "damaged", (json_int_t)damaged);
    clr_cli_print_json(json);
    json_decref(json);
}

static int run(const clr_arguments *arguments)
{
    size_t count = arguments->operand_count, damaged;
    clr_store **stores = (clr_store **)clr_alloc(count, sizeof *stores);
    clrec_error error;
    clrec_status status = CLREC_OK;
    /* OUT comes last, so that a mistyped IN makes nothing. */
    for (size_t i = count; status == CLREC_OK && i-- > 0;)
        status = clr_store_open(arguments->operands[i], i == 0, &stores[i], &error);
    clr_damage_sink sink = clr_cli_damage_sink(&damaged);
    clr_merge_counts counts;
    if (status == CLREC_OK)
        status = clr_merge(stores[0], stores + 1, count - 1, &sink, &counts, &error);
    if (status == CLREC_OK)
        print(&counts, damaged, clr_json_flag(arguments->options, "json"));
    if (status == CLREC_OK && damaged)
        status = clr_fail(&error, CLREC_DAMAGED,
                          "all that is intact was merged, and the damage named above left out");
    for (size_t i = 0; i < count; i++)
        clr_store_close(stores[i]);
    free((void *)stores);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {
    {"json", CLR_OPTION_FLAG, NULL, "print the counts as JSON"},
    {0},
};

const clr_command clr_command_merge = {
    .name = "merge",
    .operands = "OUT IN...",
    .summary = "Add the trials, binaries and records of stores to another",
    .details = "The result is the same in any order and any number of times. Of two records the\n"
               "lower time wins; `cltuner tune` on the result times the rivals on one device.",
    .example = "clrecords merge tuning-records shard-0 shard-1",
    .options = options,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run,
};
