#include "manage/report/report.h"
#include "support/base/alloc.h"
#include "tools/clrecords/reading.h"

#include <stdio.h>

static clrec_status write_report(clr_store *store, const char *name, const char *out,
                                 size_t *damaged, clr_report_counts *counts, clrec_error *error)
{
    clr_damage_sink sink = clr_cli_damage_sink(damaged);
    clr_text data = {0}, page = {0};
    clrec_status status = clr_report_data(store, name, &sink, &data, counts, error);
    if (status == CLREC_OK)
        status = clr_cli_prepare_out(out, error);
    if (status == CLREC_OK) {
        clr_report_page(&data, &page);
        status = page.failed ? clr_fail_memory(error) : clr_cli_write_out(out, &page, error);
    }
    clr_text_free(&data);
    clr_text_free(&page);
    return status;
}

static int run(const clr_arguments *arguments)
{
    const char *out = clr_cli_out_path(arguments, "report.html");
    bool as_json = clr_json_flag(arguments->options, "json");
    clrec_error error;
    if (as_json && !out) {
        clr_error_set(&error, CLREC_BAD_INPUT, "--json needs stdout, so give --out a file");
        return clr_cli_fail(&error);
    }
    clr_store *store;
    if (clr_store_open(arguments->operands[0], false, &store, &error) != CLREC_OK)
        return clr_cli_fail(&error);
    clr_report_counts counts;
    const char *name = clr_json_string(arguments->options, "name", NULL);
    size_t damaged = 0;
    clrec_status status = write_report(store, name, out, &damaged, &counts, &error);
    clr_store_close(store);
    if (status != CLREC_OK)
        return clr_cli_fail(&error);

    if (!as_json) {
        fprintf(stderr, "wrote %s (records: %zu, trials: %zu)\n", out ? out : "the page",
                counts.records, counts.trials);
        return CLR_EXIT_DONE;
    }
    json_t *summary = clr_must(
        json_pack("{sosIsIsI}", "out", clr_json_text(out), "records", (json_int_t)counts.records,
                  "trials", (json_int_t)counts.trials, "damaged", (json_int_t)damaged));
    clr_cli_print_json(summary);
    json_decref(summary);
    return CLR_EXIT_DONE;
}

static const clr_option options[] = {
    {"out", CLR_OPTION_TEXT, "FILE", "the page to write, or - for stdout (default report.html)"},
    CLR_OPTION_ROW_NAME,
    {"json", CLR_OPTION_FLAG, NULL, "print what the page holds as JSON"},
    {0},
};

const clr_command clr_command_report = {
    .name = "report",
    .operands = "DIR",
    .summary = "Write a store's winners, trials and failures as one web page",
    .details = "The page needs no network and no other file.",
    .example = "clrecords report tuning-records --out report.html",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
