#include "manage/verify/verify.h"
#include "tools/clrecords/reading.h"

#include <string.h>

static void print_json(const clr_verify_report *report)
{
    const size_t *files = report->files;
    json_t *json = json_pack(
        "{sb sI sI sI sI sI sI sI sO}", "ok", json_array_size(report->problems) == 0, "records",
        (json_int_t)files[CLR_FILE_RECORD], "binaries", (json_int_t)files[CLR_FILE_CLBIN],
        "operations", (json_int_t)files[CLR_FILE_DOCUMENT], "blobs",
        (json_int_t)files[CLR_FILE_BLOB], "journals", (json_int_t)files[CLR_FILE_JOURNAL], "trials",
        (json_int_t)report->trials, "temporaries", (json_int_t)files[CLR_FILE_TEMPORARY],
        "problems", report->problems);
    clr_cli_print_json(json);
    json_decref(json);
}

static void print_text(const clr_verify_report *report)
{
    clr_text text = {0};
    size_t count = json_array_size(report->problems);
    for (size_t i = 0; i < count; i++) {
        const json_t *problem = json_array_get(report->problems, i);
        const char *mend = clr_json_string(problem, "mend", "");
        clr_text_printf(&text, "%s\n", clr_json_string(problem, "problem", ""));
        if (strcmp(mend, clr_json_string(json_array_get(report->problems, i + 1), "mend", "")) != 0)
            clr_text_printf(&text, "  to mend: %s\n", mend);
    }
    const size_t *files = report->files;
    clr_text_printf(&text,
                    "records: %zu, binaries: %zu, sources: %zu, data files: %zu, trials: %zu, "
                    "problems: %zu\n",
                    files[CLR_FILE_RECORD], files[CLR_FILE_CLBIN], files[CLR_FILE_DOCUMENT],
                    files[CLR_FILE_BLOB], report->trials, count);
    clr_cli_print_text(&text);
    clr_text_free(&text);
}

static int run(const clr_arguments *arguments)
{
    clrec_error error;
    clr_store *store;
    if (clr_store_open(arguments->operands[0], false, &store, &error) != CLREC_OK)
        return clr_cli_fail(&error);
    clr_verify_report report;
    clrec_status status = clr_verify(store, &report, &error);
    size_t problems = json_array_size(report.problems);
    if (status == CLREC_OK) {
        (clr_json_flag(arguments->options, "json") ? print_json : print_text)(&report);
        if (problems > report.newer)
            status = clr_fail(&error, CLREC_DAMAGED, "%s is damaged", clr_store_path(store));
        else if (problems)
            status = clr_fail(&error, CLREC_NEWER_FORMAT, "%s",
                              clr_json_string(json_array_get(report.problems, 0), "problem", ""));
        else if (!report.files[CLR_FILE_RECORD] && !report.trials && !report.files[CLR_FILE_CLBIN])
            clr_cli_warn("%s holds no records, trials or binaries", clr_store_path(store));
    }
    json_decref(report.problems);
    clr_store_close(store);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {
    {"json", CLR_OPTION_FLAG, NULL, "print the counts and the problems as JSON"},
    {0},
};

const clr_command clr_command_verify = {
    .name = "verify",
    .operands = "DIR",
    .summary = "Check every file of a store, and say how to mend any damage",
    .details = "Changes nothing and needs no device. Exits with 1 on any damage. What a killed\n"
               "writer leaves behind (a torn last line, a temporary file) is no damage.",
    .example = "clrecords verify tuning-records",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
