/* The job of `cltuner tune FOLDER`: one tuning for each spec, within one time limit. */
#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "support/source/profile_path.h"
#include "tuner/session/tune_model.h"

#include <math.h>
#include <stdlib.h>

/* The part of its time that the first spec leaves for its finals, whose cost is not yet known. */
#define FIRST_FINALS_SHARE 0.3

typedef struct folder_entry {
    const clr_spec *spec;
    double weight; /* the program's time in this launch; 0 if unknown */
} folder_entry;

static double profiled_ns(const clr_spec *spec)
{
    char *path = clr_must(clr_profile_path(spec->file->path));
    json_t *profile = NULL;
    clrec_error ignored;
    bool loaded = clr_user_json_load(path, &profile, &ignored) == CLREC_OK;
    double device_ns = loaded ? clr_json_number(profile, "device_ns", 0) : 0;
    json_decref(profile);
    free(path);
    return fmax(device_ns, 0);
}

/* A replacement weighs as much as the launch that it replaces. */
static double weight_of(const clr_spec *spec, const clr_spec *specs, size_t count)
{
    const json_t *replaces = json_object_get(spec->op->document, "replaces");
    for (size_t i = 0; replaces && i < count; i++)
        if (clr_json_has_string(replaces, "name", specs[i].op->name))
            return profiled_ns(&specs[i]);
    return profiled_ns(spec);
}

static int heavier_first(const void *a, const void *b)
{
    const folder_entry *x = a, *y = b;
    return x->weight != y->weight ? (x->weight < y->weight ? 1 : -1)
                                  : (x->spec > y->spec) - (x->spec < y->spec);
}

/* The weights add up to 1. A spec that was never timed in a program counts as an average one. */
static folder_entry *weigh(const clr_spec *specs, size_t count)
{
    folder_entry *entries = clr_alloc(count, sizeof *entries);
    double total = 0, known = 0;
    for (size_t i = 0; i < count; i++) {
        entries[i] = (folder_entry){&specs[i], weight_of(&specs[i], specs, count)};
        total += entries[i].weight;
        known += entries[i].weight > 0;
    }
    for (size_t i = 0; i < count; i++)
        entries[i].weight =
            (entries[i].weight > 0 ? entries[i].weight / total * known : 1) / (double)count;
    qsort(entries, count, sizeof *entries, heavier_first);
    return entries;
}

/* The search's seconds: the spec's share of what is left, less what every spec needs to finish. */
static double search_s(const folder_entry *entries, size_t count, double left_s, double overrun_s)
{
    double weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += entries[i].weight;
    double usable_s =
        overrun_s < 0 ? left_s * (1 - FIRST_FINALS_SHARE) : left_s - overrun_s * (double)count;
    /* A limit of 0 would mean none. */
    return fmax(usable_s * entries->weight / weight, 1e-3);
}

clrec_status clr_session_tune_folder(clr_session *session, const clr_tune_job *job, size_t count,
                                     json_t **specs, clrec_error *error)
{
    folder_entry *entries = weigh(job->spec, count);
    int64_t began_ns = job->began_ns ? job->began_ns : clr_now_ns();
    double overrun_s = -1; /* how long the last tuning went on after its search's limit */
    clrec_status status = CLREC_OK;
    *specs = clr_must(json_array());
    for (size_t i = 0; i < count && status == CLREC_OK; i++) {
        clr_tune_job one = *job;
        one.spec = entries[i].spec;
        one.began_ns = clr_now_ns();
        double left_s = job->time_limit_s - (double)(one.began_ns - began_ns) / 1e9;
        bool is_limited = job->time_limit_s > 0;
        bool skipped =
            i && (atomic_load(&session->interrupted) || (is_limited && left_s < overrun_s));
        if (is_limited)
            one.time_limit_s = search_s(entries + i, count - i, left_s, overrun_s);
        clrec_error cause = {0};
        clrec_status result = skipped ? CLREC_OK : clr_tune_each_model(session, &one, &cause);
        if (!skipped && is_limited)
            overrun_s = fmax((double)(clr_now_ns() - one.began_ns) / 1e9 - one.time_limit_s, 0);
        json_array_append_new(
            *specs,
            clr_must(json_pack("{ss sf so sb so}", "name", one.spec->op->name, "share",
                               entries[i].weight, "time_limit_s",
                               is_limited && !skipped ? json_real(one.time_limit_s) : json_null(),
                               "skipped", skipped, "error",
                               clr_json_text(result == CLREC_OK ? NULL : cause.message))));
        /* A mistake in one spec does not keep the others from being tuned. */
        if (result != CLREC_OK && result != CLREC_BAD_INPUT && result != CLREC_NOT_FOUND)
            status = clr_fail(error, result, "%s: %s", one.spec->op->name, cause.message);
    }
    atomic_store(&session->interrupted, false);
    free(entries);
    return status;
}
