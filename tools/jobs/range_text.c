#include "tools/jobs/range_text.h"

#include "records/base/json.h"
#include "records/select/shape_range.h"

#include <ctype.h>
#include <string.h>

static void add_score(const json_t *score, const char *label, const char *which, clr_text *out)
{
    if (clr_json_int(score, "shapes", 0))
        clr_text_printf(out, "  %-9s %.3f of the best measured speed on %lld %s; at worst %.2f\n",
                        label, clr_json_number(score, "geomean", 0),
                        (long long)clr_json_int(score, "shapes", 0), which,
                        clr_json_number(score, "worst", 0));
}

/* Only the first line of a driver's log, and nothing in it that would steer a terminal. */
static void add_failures(const json_t *summary, clr_text *out)
{
    const char *outcome;
    json_t *failure;
    json_object_foreach (json_object_get(summary, "first_failures"), outcome, failure) {
        clr_text_printf(out, "  first %s: ", outcome);
        clr_json_assignments(out, json_object_get(failure, "params"));
        clr_text_add(out, "\n      ");
        for (const char *at = clr_json_string(failure, "message", ""); *at && *at != '\n'; at++)
            clr_text_append(out, iscntrl((unsigned char)*at) ? " " : at, 1);
        clr_text_add(out, "\n");
    }
}

void clr_range_text(const json_t *summary, clr_text *out)
{
    const json_t *coverage = json_object_get(summary, "coverage");
    long long binaries = clr_json_int(coverage, "binaries", 0);
    long long variants = clr_json_int(coverage, "variants", 0);
    clr_text_printf(out, "%s ", clr_json_string(summary, "name", ""));
    clr_range_describe(out, json_object_get(summary, "range"));
    clr_text_printf(out, " on %s\n", clr_json_string(summary, "device", ""));
    if (binaries) {
        clr_text_printf(out, "  kept      %lld binar%s, launched in %lld way%s\n  general   ",
                        binaries, binaries == 1 ? "y" : "ies", variants, variants == 1 ? "" : "s");
        clr_json_assignments(out, json_object_get(json_object_get(summary, "best"), "params"));
        clr_text_add(out, "\n");
    } else {
        clr_text_add(out, "  no variant works\n");
    }
    add_score(json_object_get(coverage, "listed"), "listed", "listed shapes", out);
    add_score(json_object_get(coverage, "held_out"), "held out",
              "shapes that the selector was not fitted to", out);
    clr_text_printf(out, "  search    %zu shapes searched; %lld timings at %lld shapes\n",
                    json_array_size(json_object_get(summary, "searched")),
                    (long long)clr_json_int(summary, "timings", 0),
                    (long long)clr_json_int(coverage, "sampled", 0));
    add_failures(summary, out);
}
