#include "tools/cli/build_requests.h"

#include "support/base/alloc.h"
#include "tools/cli/output.h"
#include "tuner/session/summary.h"

#include <stdio.h>

clrec_status clr_cli_run_build_requests(clr_session *session, clr_build_request *requests,
                                        size_t count, clr_build_report *report, clrec_error *error)
{
    clrec_status status =
        count ? clr_build_requests_run(session, requests, count, error) : CLREC_OK;
    if (!report->entries)
        report->entries = clr_must(json_array());
    report->builds += clr_pool_totals_of(session->pool)->builds;
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(report->entries, clr_build_request_json(session, &requests[i]));
        if (report->worst == CLREC_OK)
            report->worst = requests[i].failure.status;
        clr_build_request_clear(&requests[i]);
    }
    return status;
}

static void print_entry(const json_t *entry, bool as_json)
{
    const json_t *best = json_object_get(entry, "best");
    const json_t *shape = json_object_get(entry, "shape");
    clr_text text = {0};
    clr_text_printf(&text, "%s%s", clr_json_string(entry, "name", ""),
                    json_object_size(shape) ? " " : "");
    clr_json_assignments(&text, shape);
    clr_text_printf(&text, " on %s", clr_json_string(entry, "device", ""));
    if (!json_is_object(best)) {
        fprintf(stderr, "error: %s: %s\n", text.data, clr_json_string(entry, "error", ""));
    } else if (!as_json) {
        clr_text_add(&text, "\n");
        if (!json_equal(json_object_get(best, "params"), json_object_get(entry, "params")))
            clr_text_add(&text, "  the variant on record was timed against this one, and stays\n");
        clr_best_text(best, &text);
        fputs(clr_text_string(&text), stdout);
    }
    clr_text_free(&text);
}

int clr_cli_print_build_report(const clr_arguments *arguments, clr_build_report *report)
{
    bool as_json = clr_json_flag(arguments->options, "json");
    size_t made = 0;
    for (size_t i = 0; i < json_array_size(report->entries); i++) {
        const json_t *entry = json_array_get(report->entries, i);
        made += json_is_object(json_object_get(entry, "best"));
        print_entry(entry, as_json);
    }
    if (as_json) {
        json_t *all = clr_must(json_pack(
            "{sO?sIsIsO}", "best", json_object_get(json_array_get(report->entries, 0), "best"),
            "builds", (json_int_t)report->builds, "up_to_date", (json_int_t)report->untouched,
            "records", report->entries));
        clr_cli_print_json(all);
        json_decref(all);
    } else {
        printf("records: %zu made, %zu failed, %llu up to date; builds: %llu\n", made,
               json_array_size(report->entries) - made, (unsigned long long)report->untouched,
               (unsigned long long)report->builds);
    }
    int code = report->worst == CLREC_OK          ? CLR_EXIT_DONE
               : made                             ? CLR_EXIT_FAILED
               : report->worst == CLREC_BAD_INPUT ? CLR_EXIT_USAGE
               : report->worst == CLREC_NOT_FOUND ? CLR_EXIT_NOTHING_FOUND
                                                  : CLR_EXIT_FAILED;
    json_decref(report->entries);
    *report = (clr_build_report){0};
    return code;
}
