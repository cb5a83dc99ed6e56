#include "manage/verify/verify.h"
#include "tools/clrecords/reading.h"
#include "tools/jobs/console.h"

#include <string.h>

/* A restricted record still serves its own shape, as it would after a tuning. */
static size_t count_failed(const json_t *audits)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(audits); i++)
        count += clr_json_has_string(json_array_get(audits, i), "verdict", "withdrawn") ||
                 clr_json_has_string(json_array_get(audits, i), "verdict", "not_audited");
    return count;
}

static void print_json(const clr_verify_report *report, json_t *audits)
{
    const size_t *files = report->files;
    json_t *json = json_pack(
        "{sb sI sI sI sI sI sI sI sO sO*}", "ok",
        json_array_size(report->problems) + count_failed(audits) == 0, "records",
        (json_int_t)files[CLR_FILE_RECORD], "binaries", (json_int_t)files[CLR_FILE_CLBIN],
        "operations", (json_int_t)files[CLR_FILE_DOCUMENT], "blobs",
        (json_int_t)files[CLR_FILE_BLOB], "journals", (json_int_t)files[CLR_FILE_JOURNAL], "trials",
        (json_int_t)report->trials, "temporaries", (json_int_t)files[CLR_FILE_TEMPORARY],
        "problems", report->problems, "audits", audits);
    clr_cli_print_json(json);
    json_decref(json);
}

static void add_audit(clr_text *text, const json_t *audit)
{
    const json_t *shape = json_object_get(audit, "shape");
    const char *why = clr_json_string(audit, "why", "");
    clr_text_printf(text, "%s%s", clr_json_string(audit, "name", ""),
                    json_object_size(shape) ? " " : "");
    clr_json_assignments(text, shape);
    clr_text_printf(text, " on %s: %s%s%.*s\n", clr_json_string(audit, "device", ""),
                    clr_json_string(audit, "verdict", ""), *why ? ": " : "",
                    (int)strcspn(why, "\n"), why);
}

static void print_text(const clr_verify_report *report, json_t *audits)
{
    clr_text text = {0};
    for (size_t i = 0; i < json_array_size(audits); i++)
        add_audit(&text, json_array_get(audits, i));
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

static clrec_status conclude_audits(const clr_verify_report *report, const json_t *audits,
                                    const char *path, clrec_error *error)
{
    size_t others = report->files[CLR_FILE_RECORD] - json_array_size(audits);
    if (!json_array_size(audits))
        return clr_fail(error, CLREC_NOT_FOUND,
                        "%s has no record for this device; choose another with --device", path);
    if (json_array_size(audits) < report->files[CLR_FILE_RECORD])
        clr_cli_warn("records of other devices, which were not audited: %zu", others);
    return count_failed(audits)
               ? clr_fail(error, CLREC_FAILED,
                          "records that did not pass their audit: %zu; tune them again",
                          count_failed(audits))
               : CLREC_OK;
}

/* `audits` is NULL without --audit. */
static clrec_status verify(const clr_arguments *arguments, json_t *audits, clrec_error *error)
{
    clr_store *store;
    CLR_TRY(clr_store_open(arguments->operands[0], false, &store, error));
    clr_verify_report report;
    clrec_status status = clr_verify(store, &report, error);
    size_t problems = json_array_size(report.problems);
    if (status == CLREC_OK) {
        (clr_json_flag(arguments->options, "json") ? print_json : print_text)(&report, audits);
        if (problems > report.newer)
            status = clr_fail(error, CLREC_DAMAGED, "%s is damaged", clr_store_path(store));
        else if (problems)
            status = clr_fail(error, CLREC_NEWER_FORMAT, "%s",
                              clr_json_string(json_array_get(report.problems, 0), "problem", ""));
        else if (audits)
            status = conclude_audits(&report, audits, clr_store_path(store), error);
        else if (!report.files[CLR_FILE_RECORD] && !report.trials && !report.files[CLR_FILE_CLBIN])
            clr_cli_warn("%s holds no records, trials or binaries", clr_store_path(store));
    }
    json_decref(report.problems);
    clr_store_close(store);
    return status;
}

static int run(const clr_arguments *arguments)
{
    clrec_error error;
    clr_console console = {0};
    clrec_status status = CLREC_OK;
    if (clr_json_flag(arguments->options, "audit")) {
        status = clr_console_open(&console, arguments, arguments->operands[0], CLR_SESSION_UPDATE,
                                  &error);
        if (status == CLREC_OK)
            status = clr_session_audit(console.session, &error);
    }
    if (status == CLREC_OK)
        status = verify(arguments, console.results, &error);
    clr_console_close(&console);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {
    {"audit", CLR_OPTION_FLAG, NULL,
     "also audit the device's records, and stop serving wrong ones"},
    CLR_SESSION_OPTIONS,
    {0},
};

const clr_command clr_command_verify = {
    .name = "verify",
    .operands = "DIR",
    .summary = "Check every file of a store, and say how to mend any damage",
    .details = "Without --audit it changes nothing and needs no device. Exits with 1 on any\n"
               "damage, or if a record fails its audit. What a killed writer leaves behind (a\n"
               "torn last line, a temporary file) is no damage.",
    .example = "clrecords verify tuning-records",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
