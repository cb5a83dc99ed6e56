/*
 * The "t4" format: trials in version 1.0.0 of the results format that Kernel Tuner and KTT share.
 * Times are in milliseconds, and `runtimes` holds the median alone. T4 has fewer kinds of failure
 * than there are outcomes, so each result's `cltuner` member has the exact one, with the name,
 * shape and device.
 */
#include "manage/export/writer.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const invalidities[CLR_OUTCOME_COUNT] = {
    [CLR_TRIAL_OK] = "correct",
    [CLR_TRIAL_REJECTED] = "constraints",
    [CLR_TRIAL_BUILD_FAILED] = "compile",
    [CLR_TRIAL_LAUNCH_FAILED] = "runtime",
    [CLR_TRIAL_WRONG_RESULT] = "correctness",
    [CLR_TRIAL_TIMED_OUT] = "timeout",
    [CLR_TRIAL_CRASHED] = "runtime",
    [CLR_TRIAL_TOO_SLOW] = "timeout",
};

typedef struct results {
    clr_text *out;
    size_t count;
} results;

static double milliseconds(int64_t ns)
{
    return (double)ns / (double)CLR_NS_PER_MS;
}

static json_t *timestamp(int64_t wall_ns)
{
    time_t seconds = (time_t)(wall_ns / CLR_NS_PER_S);
    struct tm utc;
    char text[40] = "";
    if (gmtime_r(&seconds, &utc))
        strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S+00:00", &utc);
    return json_string(text);
}

static clrec_status add_result(void *context, const char *name, const clr_trial *trial,
                               clrec_error *error)
{
    results *all = context;
    bool ok = trial->outcome == CLR_TRIAL_OK;
    double time_ms = milliseconds(trial->time_ns);
    json_t *runtimes = ok ? json_pack("[f]", time_ms) : json_array();
    json_t *measurements =
        ok ? json_pack("[{ss sf ss}]", "name", "time", "value", time_ms, "unit", "ms")
           : json_array();
    json_t *own =
        json_pack("{ss sO ss ss ss ss sf sI ss*}", "name", name, "shape", trial->shape, "device",
                  trial->identity->name, "driver", trial->identity->driver_version, "op_key",
                  trial->op_key.hex, "outcome", clr_outcome_name(trial->outcome), "spread",
                  milliseconds(trial->spread_ns), "launches", (json_int_t)trial->launches,
                  "message", trial->message);
    json_t *result =
        clr_must(json_pack("{so sO s[s] s{sf so} ss si so so}", "timestamp",
                           timestamp(trial->ended_ns), "configuration", trial->params, "objectives",
                           "time", "times", "compilation_time", milliseconds(trial->build_ns),
                           "runtimes", runtimes, "invalidity", invalidities[trial->outcome],
                           "correctness", (int)ok, "measurements", measurements, "cltuner", own));
    char *text = clr_must(json_dumps(result, JSON_REAL_PRECISION(15)));
    clr_text_printf(all->out, "%s\n    %s", all->count++ ? "," : "", text);
    free(text);
    json_decref(result);
    return all->out->failed ? clr_fail_memory(error) : CLREC_OK;
}

static clrec_status write_t4(const clr_export *request, clr_text *out, clrec_error *error)
{
    results all = {out, 0};
    clr_text_add(out, "{\n  \"schema_version\": \"1.0.0\",\n"
                      "  \"metadata\": {\"timeunit\": \"milliseconds\"},\n  \"results\": [");
    CLR_TRY(clr_select_trials(request->store, &request->selection, add_result, &all, request->sink,
                              error));
    if (!all.count)
        return clr_fail_unselected(request->store, &request->selection, "trial", error);
    clr_text_add(out, "\n  ]\n}\n");
    return CLREC_OK;
}

const clr_export_format clr_export_format_t4 = {.name = "t4", .of_trials = true, .write = write_t4};
