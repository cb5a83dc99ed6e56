#include "tools/jobs/folder_text.h"

#include "support/base/alloc.h"
#include "support/text/label.h"

void clr_folder_attach_results(json_t *specs, const json_t *summaries)
{
    size_t index, k;
    json_t *spec, *summary;
    json_array_foreach (specs, index, spec) {
        json_t *results = clr_must(json_array());
        json_array_foreach (summaries, k, summary)
            if (clr_json_has_string(summary, "name", clr_json_string(spec, "name", "")))
                json_array_append(results, summary);
        json_object_set_new(spec, "results", results);
    }
}

/* False if no variant works. */
static bool add_result(const json_t *summary, clr_text *out)
{
    const json_t *best = json_object_get(summary, "best");
    if (!json_is_object(best)) {
        clr_text_add(out, "  no variant works; tune this spec alone to see why");
        return false;
    }
    clr_text_printf(out, "  %s ", clr_label_time(clr_json_number(best, "time_ns", 0)).text);
    clr_json_assignments(out, json_object_get(best, "params"));
    return true;
}

size_t clr_folder_text(const json_t *specs, clr_text *out)
{
    size_t failed = 0, index, k;
    json_t *spec, *summary;
    clr_text_printf(out, "%6s  %-40s  %s\n", "share", "spec", "best");
    json_array_foreach (specs, index, spec) {
        const char *error = clr_json_string(spec, "error", NULL);
        bool works = !error;
        clr_text_printf(out, "%5.1f%%  %-40s", 100 * clr_json_number(spec, "share", 0),
                        clr_json_string(spec, "name", ""));
        json_array_foreach (json_object_get(spec, "results"), k, summary)
            works &= add_result(summary, out);
        if (clr_json_flag(spec, "skipped"))
            clr_text_add(out, "  skipped: no time was left; raise --time-limit");
        clr_text_printf(out, "%s%s\n", error ? "  " : "", error ? error : "");
        failed += !works;
    }
    return failed;
}
