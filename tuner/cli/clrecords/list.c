#include "tuner/cli/clrecords/reading.h"
#include "tuner/export/describe.h"

#include <stdio.h>

static void print(const clr_store *store, const clr_record_list *records, bool as_json)
{
    if (as_json) {
        json_t *json = clr_describe_records_json(store, records);
        clr_cli_print_json(json);
        json_decref(json);
    } else if (records->count) {
        clr_text table = {0};
        clr_describe_records_table(records, &table);
        clr_cli_print_text(&table);
        clr_text_free(&table);
    }
}

static int run(const clr_arguments *arguments)
{
    clrec_error error;
    clr_store *store;
    if (clr_store_open(arguments->operands[0], false, &store, &error) != CLREC_OK)
        return clr_cli_fail(&error);
    size_t damaged;
    clr_damage_sink sink = clr_cli_damage_sink(&damaged);
    clr_selection selection = clr_cli_selection(arguments);
    clr_record_list records;
    clrec_status status = clr_select_records(store, &selection, &sink, &records, &error);
    if (status == CLREC_OK)
        print(store, &records, clr_json_flag(arguments->options, "json"));
    if (status == CLREC_OK && !records.count && !damaged) {
        status = clr_fail_unselected(store, &selection, "record", &error);
        if (!selection.name && !selection.shapes && !selection.model) {
            fprintf(stderr, "%s\n", error.message);
            status = CLREC_OK; /* an empty store is a store */
        }
    }
    clr_record_list_clear(&records);
    clr_store_close(store);
    if (status != CLREC_OK)
        return clr_cli_fail(&error);
    return damaged ? CLR_EXIT_FAILED : CLR_EXIT_DONE;
}

static const clr_option options[] = {
    CLR_OPTION_ROW_NAME,
    CLR_OPTION_ROW_SHAPE,
    CLR_OPTION_ROW_MODEL,
    {"json", CLR_OPTION_FLAG, NULL, "print an array with an object for each record"},
    {0},
};

const clr_command clr_command_list = {
    .name = "list",
    .operands = "DIR",
    .summary = "List the records of a store",
    .details = "A damaged record is left out with a warning, and the exit code is then 1.",
    .example = "clrecords list tuning-records",
    .options = options,
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
