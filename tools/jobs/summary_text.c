#include "tools/jobs/summary_text.h"

#include "manage/export/describe.h"
#include "manage/journal/resources.h"
#include "support/text/label.h"

#include <math.h>
#include <string.h>

enum { MAX_LOG_LINES = 12 };

typedef struct phrase {
    const char *key, *words;
} phrase;

static const char *phrase_for(const phrase *phrases, const char *key)
{
    for (; phrases->key; phrases++)
        if (strcmp(phrases->key, key) == 0)
            return phrases->words;
    return key;
}

void clr_steps_text(const json_t *steps, clr_text *out)
{
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        clr_text_printf(out, "\n  launch    %s, ", clr_json_string(step, "kernel", ""));
        clr_describe_work_sizes(step, out);
    }
}

void clr_best_text(const json_t *best, clr_text *out)
{
    static const phrase checks[] = {
        {"reference", "against the reference kernel"},
        {"variant", "against the trusted variant"},
        {"expect", "against the expected data"},
        {"each_other", "only against each other: the spec has no reference"},
        {"unverified", "not at all: it is unverified until it has run on a device"},
        {"nothing", "against nothing: the spec has no reference"},
        {0}};
    const json_t *params = json_object_get(best, "params");
    clr_text_add(out, json_object_size(params) ? "  best      " : "  best      the only variant");
    clr_json_assignments(out, params);
    double time_ns = clr_json_number(best, "time_ns", 0);
    if (time_ns > 0)
        clr_steps_text(json_object_get(best, "steps"), out);
    if (time_ns > 0)
        clr_text_printf(out, "\n  time      %s +- %.1f%%", clr_label_time(time_ns).text,
                        100 * clr_json_number(best, "spread_ns", 0) / time_ns);
    static const phrase rates[] = {{"flops_per_s", "FLOP/s"}, {"bytes_per_s", "B/s"}};
    for (size_t i = 0; i < CLR_COUNT(rates); i++)
        if (clr_json_number(best, rates[i].key, 0) > 0)
            clr_text_printf(
                out, ", %s",
                clr_label_amount(clr_json_number(best, rates[i].key, 0), rates[i].words).text);
    if (json_object_get(best, "ceiling"))
        clr_text_printf(out, ", %.0f%% of the device's %s",
                        100 * clr_json_number(best, "ceiling_share", 0),
                        clr_json_string(best, "ceiling", ""));
    if (clr_json_flag(best, "noisy"))
        clr_text_add(out,
                     "\n  noisy     the times vary too much to rank variants; is the device busy?");
    if (clr_resources_are_notable(json_object_get(best, "resources"))) {
        clr_text_add(out, "\n  needs     ");
        clr_resources_describe(json_object_get(best, "resources"), out);
    }
    clr_text_printf(out, "\n  checked   %s\n",
                    phrase_for(checks, clr_json_string(best, "checked_against", "")));
    const json_t *audit = json_object_get(best, "checks");
    for (size_t i = 0; i < json_array_size(audit); i++)
        clr_text_printf(out, "%s%s%s", i ? ", " : "  audited   ",
                        json_is_string(json_array_get(audit, i))
                            ? json_string_value(json_array_get(audit, i))
                            : "?",
                        i + 1 == json_array_size(audit) ? "\n" : "");
    const json_t *gaps = json_object_get(best, "unchecked");
    for (size_t i = 0; i < json_array_size(gaps); i++)
        clr_text_printf(out, "  unchecked %s\n",
                        clr_json_string(json_array_get(gaps, i), "message", ""));
    if (clr_json_string(best, "binary", NULL))
        clr_text_printf(out, "  binary    %s (%s)\n", clr_json_string(best, "binary", ""),
                        clr_json_string(best, "binary_kind", ""));
}

void clr_log_text(const char *message, clr_text *out)
{
    for (int lines = 0; *message && lines <= MAX_LOG_LINES; lines++) {
        clr_text_add(out, lines < MAX_LOG_LINES ? "      " : "      ...");
        for (; lines < MAX_LOG_LINES && *message && *message != '\n'; message++)
            clr_text_append(out, (unsigned char)*message < ' ' ? " " : message, 1);
        clr_text_add(out, "\n");
        message += *message == '\n';
    }
}

static void add_variants(const json_t *shape, clr_text *out)
{
    static const phrase reasons[] = {{"exhausted", "every variant was tried"},
                                     {"budget", "the budget was spent"},
                                     {"converged", "it had stopped finding faster variants"},
                                     {"rejected", "the device can run hardly any variant"},
                                     {"time_limit", "the time was up"},
                                     {"interrupted", "it was interrupted"},
                                     {0}};
    const char *key;
    json_t *value;
    clr_text_add(out, "  variants  ");
    json_object_foreach (json_object_get(shape, "variants"), key, value)
        if (json_integer_value(value) || strcmp(key, "ok") == 0)
            clr_text_printf(out, "%lld %s, ", (long long)json_integer_value(value), key);
    clr_text_printf(out, "of %.15g", clr_json_number(shape, "space", 0));
    if (clr_json_int(shape, "resumed", 0))
        clr_text_printf(out, " (%lld resumed)", (long long)clr_json_int(shape, "resumed", 0));
    clr_text_printf(out, "\n  search    %s, until %s\n", clr_json_string(shape, "strategy", ""),
                    phrase_for(reasons, clr_json_string(shape, "stopped", "")));
    json_object_foreach (json_object_get(shape, "first_failures"), key, value) {
        clr_text_printf(out, "  first %s: ", key);
        clr_json_assignments(out, json_object_get(value, "params"));
        clr_text_add(out, "\n");
        clr_log_text(clr_json_string(value, "message", ""), out);
    }
}

static void add_shape(const json_t *summary, const json_t *shape, clr_text *out)
{
    const json_t *best = json_object_get(shape, "best");
    const json_t *sizes = json_object_get(shape, "shape");
    clr_text_printf(out, "%s%s", clr_json_string(summary, "name", ""),
                    json_object_size(sizes) ? " " : "");
    clr_json_assignments(out, sizes);
    clr_text_printf(out, " on %s\n", clr_json_string(summary, "device", ""));
    if (json_object_get(shape, "why_empty")) {
        clr_text_printf(out, "  the space is empty: %s\n", clr_json_string(shape, "why_empty", ""));
        return;
    }
    if (json_is_object(best))
        clr_best_text(best, out);
    else if (clr_json_flag(shape, "empty_shard"))
        clr_text_add(out, "  this shard has no variant to try\n");
    else
        clr_text_add(out, "  no variant works\n");
    /* The winner was timed again, later than the rest, so noise can put this under 1. */
    double gain = clr_json_number(shape, "median_time_ns", 0) / clr_json_number(best, "time_ns", 1);
    if (json_is_object(best) && clr_json_int(json_object_get(shape, "variants"), "ok", 0) > 1)
        clr_text_printf(out, "  gain      %.2fx over the median variant%s\n", gain,
                        gain < 0.995 ? ": the times vary more than the variants differ" : "");
    if (clr_json_int(shape, "tied", 0))
        clr_text_printf(out, "  tie       with %lld more of the %zu finalists, within the noise\n",
                        (long long)clr_json_int(shape, "tied", 0),
                        json_array_size(json_object_get(shape, "finalists")));
    add_variants(shape, out);
}

static void add_times(const json_t *summary, clr_text *out)
{
    static const phrase shares[] = {{"workers_building_ns", "building"},
                                    {"workers_measuring_ns", "measuring"},
                                    {"workers_waiting_ns", "waiting their turn"},
                                    {"workers_reading_binaries_ns", "reading binaries"},
                                    {"workers_other_ns", "first launches and set-up"}};
    const json_t *time = json_object_get(summary, "time");
    double wall_s = clr_json_number(time, "wall_ns", 0) / 1e9;
    long long tried = clr_json_int(summary, "tried", 0);
    long long builds = clr_json_int(summary, "builds", 0);
    clr_text_printf(out,
                    "%lld trial%s and %lld build%s in %.1f s (%.1f trials/s): start %.1f s, "
                    "search %.1f s, finals %.1f s\n",
                    tried, tried == 1 ? "" : "s", builds, builds == 1 ? "" : "s", wall_s,
                    (double)tried / wall_s, clr_json_number(time, "start_ns", 0) / 1e9,
                    clr_json_number(time, "search_ns", 0) / 1e9,
                    clr_json_number(time, "finals_ns", 0) / 1e9);
    double busy_ns = clr_json_number(time, "workers_busy_ns", 0);
    if (busy_ns <= 0)
        return;
    clr_text_printf(out, "workers (%lld):", (long long)clr_json_int(summary, "workers", 0));
    for (size_t i = 0; i < CLR_COUNT(shares); i++)
        clr_text_printf(out, " %.0f%% %s%s",
                        100 * clr_json_number(time, shares[i].key, 0) / busy_ns, shares[i].words,
                        i + 1 < CLR_COUNT(shares) ? "," : "\n");
}

void clr_summary_text(const json_t *summary, clr_text *out)
{
    const json_t *shapes = json_object_get(summary, "shapes");
    for (size_t i = 0; i < json_array_size(shapes); i++)
        add_shape(summary, json_array_get(shapes, i), out);
    add_times(summary, out);
}

void clr_progress_text(const clr_search_progress *progress, clr_text *out)
{
    clr_text_printf(out, "%s: %llu", progress->name, (unsigned long long)progress->tried);
    if (progress->planned)
        clr_text_printf(out, " of %llu", (unsigned long long)progress->planned);
    clr_text_printf(out, " tried, %llu failed", (unsigned long long)progress->failed);
    if (progress->best_ns > 0)
        clr_text_printf(out, ", best %s", clr_label_time(progress->best_ns).text);
    if (isfinite(progress->left_ns))
        clr_text_printf(out, ", %.0f s left", progress->left_ns / 1e9);
}
