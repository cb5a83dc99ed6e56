#include "manage/export/describe.h"
#include "tools/clrecords/reading.h"

/* As `tune --json` does with shapes: the first record's members, and "records" with all. */
static void print_json(const clr_store *store, const clr_record_list *records)
{
    json_t *all = clr_describe_records_json(store, records);
    json_t *first = json_copy(json_array_get(all, 0));
    json_object_set_new(first, "records", all);
    clr_cli_print_json(first);
    json_decref(first);
}

static void print_text(const clr_store *store, const clr_record_list *records)
{
    clr_text text = {0};
    for (size_t i = 0; i < records->count; i++) {
        clr_text_add(&text, i ? "\n" : "");
        clr_describe_record(store, &records->items[i], &text);
    }
    clr_cli_print_text(&text);
    clr_text_free(&text);
}

static clrec_status print(const clr_selected_records *selected, bool as_json, clrec_error *error)
{
    if (selected->records.count) {
        (as_json ? print_json : print_text)(selected->store, &selected->records);
        return CLREC_OK;
    }
    if (selected->damaged)
        return clr_fail(error, CLREC_DAMAGED,
                        "no intact record of %s: `clrecords verify` says how to mend the store",
                        selected->selection.name);
    return clr_fail_unselected(selected->store, &selected->selection, "record", error);
}

static int run(const clr_arguments *arguments)
{
    return clr_cli_print_records(arguments, print);
}

static const clr_option options[] = {
    CLR_OPTION_ROW_SHAPE,
    CLR_OPTION_ROW_MODEL,
    {"json", CLR_OPTION_FLAG, NULL, "print the first record, with all of them under \"records\""},
    {0},
};

const clr_command clr_command_show = {
    .name = "show",
    .operands = "DIR NAME",
    .summary = "Show an operation's parameters, work sizes, time and binaries",
    .details = "Shows its record for every shape and device, and needs no device itself.",
    .example = "clrecords show tuning-records gemm --shape m=1024",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
