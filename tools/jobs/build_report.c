#include "tools/jobs/build_report.h"

#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/output.h"
#include "tools/jobs/summary_text.h"

#include <stdio.h>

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
        if (clr_json_string(entry, "parameters_from", NULL))
            clr_text_printf(&text, "  from      %s\n  compiler  %s\n",
                            clr_json_string(entry, "parameters_from", ""),
                            clr_json_string(entry, "compiler", ""));
        if (!json_equal(json_object_get(best, "params"), json_object_get(entry, "params")))
            clr_text_add(&text, "  the variant on record was timed against this one, and stays\n");
        clr_best_text(best, &text);
        fputs(clr_text_string(&text), stdout);
    }
    clr_text_free(&text);
}

int clr_cli_print_build_report(const clr_arguments *arguments, json_t *results,
                               const clr_build_totals *totals)
{
    bool as_json = clr_json_flag(arguments->options, "json");
    size_t made = 0;
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *entry = json_array_get(results, i);
        made += json_is_object(json_object_get(entry, "best"));
        print_entry(entry, as_json);
    }
    if (as_json) {
        json_t *all = clr_must(json_pack("{sO?sIsIsO}", "best",
                                         json_object_get(json_array_get(results, 0), "best"),
                                         "builds", (json_int_t)totals->builds, "up_to_date",
                                         (json_int_t)totals->up_to_date, "records", results));
        clr_cli_print_json(all);
        json_decref(all);
    } else {
        printf("records: %zu made, %zu failed, %llu up to date; builds: %llu\n", made,
               json_array_size(results) - made, (unsigned long long)totals->up_to_date,
               (unsigned long long)totals->builds);
    }
    return totals->first_failure == CLREC_OK          ? CLR_EXIT_DONE
           : made                                     ? CLR_EXIT_FAILED
           : totals->first_failure == CLREC_BAD_INPUT ? CLR_EXIT_USAGE
           : totals->first_failure == CLREC_NOT_FOUND ? CLR_EXIT_NOTHING_FOUND
                                                      : CLR_EXIT_FAILED;
}
