#include "manage/export/describe.h"
#include "tools/clrecords/reading.h"

#include <stdio.h>

static clrec_status print(const clr_selected_records *selected, bool as_json, clrec_error *error)
{
    if (as_json) {
        json_t *json = clr_describe_records_json(selected->store, &selected->records);
        clr_cli_print_json(json);
        json_decref(json);
    } else if (selected->records.count) {
        clr_text table = {0};
        clr_describe_records_table(&selected->records, &table);
        clr_cli_print_text(&table);
        clr_text_free(&table);
    }
    if (selected->records.count || selected->damaged)
        return CLREC_OK;
    const clr_selection *selection = &selected->selection;
    clrec_status status = clr_fail_unselected(selected->store, selection, "record", error);
    if (selection->name || selection->shapes || selection->model)
        return status;
    fprintf(stderr, "%s\n", error->message);
    return CLREC_OK; /* an empty store is a store */
}

static int run(const clr_arguments *arguments)
{
    return clr_cli_print_records(arguments, print);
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
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
