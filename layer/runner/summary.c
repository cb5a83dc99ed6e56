/* Turns the layer's log and the capture state into the summaries that the commands report. */
#include "layer/runner/runner.h"
#include "records/base/file.h"
#include "support/base/alloc.h"
#include "support/source/profile_path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_event(const json_t *event, const char *name)
{
    return strcmp(clr_json_string(event, "event", ""), name) == 0;
}

static json_t *member(const json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);
    return value ? value : json_null();
}

const char *clr_layer_runner_hint(const clr_layer_runner *runner)
{
    size_t index;
    json_t *event;
    json_array_foreach (runner->events, index, event)
        if (is_event(event, "hint"))
            return clr_json_string(event, "text", NULL);
    return NULL;
}

static json_t *begin_summary(const clr_layer_runner *runner)
{
    return clr_must(json_pack("{si si so sb}", "format", 1, "exit_code", runner->exit_code,
                              "signal", runner->signal ? json_integer(runner->signal) : json_null(),
                              "layer_loaded", clr_layer_runner_was_loaded(runner)));
}

static json_t *launch_entry(const json_t *event, const clr_capture_row *row)
{
    uint64_t timed = row->timed_launches;
    double mean_ns = timed ? (double)row->device_ns / (double)timed : 0;
    return clr_must(
        json_pack("{sO sO sO sO sI so so sO sn ss}", "kernel", member(event, "kernel"), "device",
                  member(event, "device"), "global", member(event, "global"), "local",
                  member(event, "local"), "launches", (json_int_t)row->launches, "time_ns",
                  timed ? json_integer((json_int_t)mean_ns) : json_null(), "device_ns",
                  timed ? json_integer((json_int_t)(mean_ns * (double)row->launches)) : json_null(),
                  "build_ns", member(event, "build_ns"), "spec", "reason",
                  "the program ended before the launch was captured"));
}

static void set_outcome(json_t *entry, const json_t *event, const char *folder)
{
    const char *name = clr_json_string(event, "spec", NULL);
    char *path = name ? clr_must(clr_format("%s/%s.json", folder, name)) : NULL;
    json_object_set_new(entry, "spec", clr_json_text(path));
    json_object_set(entry, "reason", member(event, "reason"));
    free(path);
}

json_t *clr_capture_summary(const clr_layer_runner *runner)
{
    json_t *kernels = clr_must(json_array());
    json_t *by_id = clr_must(json_object());
    size_t index;
    json_t *event;
    json_array_foreach (runner->events, index, event) {
        int64_t id = clr_json_int(event, "id", 0);
        char key[24];
        snprintf(key, sizeof key, "%" PRId64, id);
        const clr_capture_row *row =
            id ? clr_capture_state_find(runner->capture_state, (uint64_t)id, false) : NULL;
        if (row && is_event(event, "launch")) {
            json_t *entry = launch_entry(event, row);
            json_array_append(kernels, entry);
            json_object_set_new(by_id, key, entry);
        } else if (is_event(event, "outcome") && json_object_get(by_id, key)) {
            set_outcome(json_object_get(by_id, key), event, runner->capture_state->folder);
        }
    }
    json_decref(by_id);
    json_int_t specs = 0;
    json_array_foreach (kernels, index, event)
        specs += json_is_string(json_object_get(event, "spec"));
    json_t *summary = begin_summary(runner);
    json_object_update_new(
        summary, clr_must(json_pack(
                     "{sI sI sI sI so}", "specs", specs, "data_bytes",
                     (json_int_t)runner->capture_state->written_bytes, "max_bytes",
                     (json_int_t)runner->capture_state->max_bytes, "unlisted_launches",
                     (json_int_t)runner->capture_state->unlisted_launches, "kernels", kernels)));
    return summary;
}

clrec_status clr_capture_save_profiles(const json_t *summary, clrec_error *error)
{
    clrec_status status = CLREC_OK;
    size_t index;
    json_t *entry;
    json_array_foreach (json_object_get(summary, "kernels"), index, entry) {
        const char *spec = clr_json_string(entry, "spec", NULL);
        int64_t device_ns = clr_json_int(entry, "device_ns", 0);
        if (!spec || !device_ns || status != CLREC_OK)
            continue;
        char *path = clr_must(clr_profile_path(spec));
        char *text =
            clr_must(clr_format("{\"format\": 1, \"device_ns\": %" PRId64 "}\n", device_ns));
        status = clr_file_publish(path, text, strlen(text), error);
        free(text);
        free(path);
    }
    return status;
}

/* Adds a reason for each program that a process meant to learn, and never spoke of again. */
static void add_unfinished(const clr_layer_runner *runner, json_t *not_learned)
{
    json_t *pending = clr_must(json_object()); /* how many, by process and build */
    size_t index;
    json_t *event;
    json_array_foreach (runner->events, index, event) {
        char key[96];
        snprintf(key, sizeof key, "%" PRId64 " %s", clr_json_int(event, "pid", 0),
                 clr_json_string(event, "build_key", ""));
        int change = clr_json_flag(event, "learning") - is_event(event, "learned") -
                     is_event(event, "not_learned");
        json_object_set_new(pending, key, json_integer(clr_json_int(pending, key, 0) + change));
    }
    const char *key;
    json_t *count;
    json_object_foreach (pending, key, count)
        for (json_int_t i = 0; i < json_integer_value(count); i++)
            json_array_append_new(
                not_learned,
                json_sprintf("process %.*s ended by _exit, exec or a signal, or is still running; "
                             "let it release its kernels and programs first",
                             (int)strcspn(key, " "), key));
    json_decref(pending);
}

/* Each process logs running totals, so only their growth is added to the record's entry. */
static void add_growth(json_t *entry, json_t *seen, const json_t *event, const char *count)
{
    char *key = clr_must(clr_format("%" PRId64 " %s %s", clr_json_int(event, "pid", 0), count,
                                    clr_json_string(event, "record", "")));
    int64_t total = clr_json_int(event, count, 0), growth = total - clr_json_int(seen, key, 0);
    if (growth > 0) {
        json_object_set_new(seen, key, json_integer(total));
        json_object_set_new(entry, count, json_integer(clr_json_int(entry, count, 0) + growth));
    }
    free(key);
}

/* An entry for each record whose kernel the program launched under --tuned. */
static json_t *list_tuned(const clr_layer_runner *runner)
{
    json_t *list = clr_must(json_array());
    json_t *by_record = clr_must(json_object()), *seen = clr_must(json_object());
    size_t index;
    json_t *event;
    json_array_foreach (runner->events, index, event) {
        if (!is_event(event, "tuned"))
            continue;
        const char *record = clr_json_string(event, "record", "");
        json_t *entry = json_object_get(by_record, record);
        if (!entry) {
            entry = clr_must(
                json_pack("{ss sO sO sO sO sO si si sn}", "record", record, "kernel",
                          member(event, "kernel"), "replaced", member(event, "replaced"), "global",
                          member(event, "global"), "local", member(event, "local"), "tuned_local",
                          member(event, "tuned_local"), "launches", 0, "unchanged", 0, "reason"));
            json_array_append(list, entry);
            json_object_set_new(by_record, record, entry);
        }
        add_growth(entry, seen, event, "launches");
        add_growth(entry, seen, event, "unchanged");
        if (clr_json_string(event, "reason", NULL))
            json_object_set(entry, "reason", member(event, "reason"));
    }
    json_decref(by_record);
    json_decref(seen);
    return list;
}

/*
 * The time saved is the original clBuildProgram's less the load. It leaves out what a driver
 * compiles later, and is null if no hit's original time is known.
 */
json_t *clr_exec_summary(const clr_layer_runner *runner)
{
    json_t *builds = clr_must(json_array());
    json_t *not_learned = clr_must(json_array());
    json_int_t hits = 0, misses = 0, learned = 0, unknown = 0, saved_ns = 0, compile_ns = 0;
    size_t index;
    json_t *event;
    json_array_foreach (runner->events, index, event) {
        bool hit = is_event(event, "hit");
        int64_t build_ns = clr_json_int(event, "build_ns", 0);
        learned += is_event(event, "learned");
        if (is_event(event, "not_learned"))
            json_array_append(not_learned, member(event, "reason"));
        if (!hit && !is_event(event, "miss"))
            continue;
        hits += hit;
        misses += !hit;
        unknown += hit && !build_ns;
        saved_ns += hit && build_ns ? build_ns - clr_json_int(event, "load_ns", 0) : 0;
        compile_ns += hit ? 0 : build_ns;
        json_array_append_new(
            builds, json_pack("{sb sO sO sO sO sO}", "hit", hit, "kernels",
                              member(event, "kernels"), "build_key", member(event, "build_key"),
                              "build_ns", member(event, "build_ns"), "load_ns",
                              member(event, "load_ns"), "reason", member(event, "reason")));
    }
    add_unfinished(runner, not_learned);
    json_t *summary = begin_summary(runner);
    json_object_update_new(
        summary, clr_must(json_pack(
                     "{sI sI sI so sI so so}", "hits", hits, "misses", misses, "learned", learned,
                     "saved_ns", hits && unknown == hits ? json_null() : json_integer(saved_ns),
                     "compile_ns", compile_ns, "builds", builds, "not_learned", not_learned)));
    json_object_set_new(summary, "tuned", list_tuned(runner));
    return summary;
}

clrec_status clr_summary_save(const json_t *summary, const char *path, clrec_error *error)
{
    /* Not published by renaming, since it may be a pipe or /dev/stderr. */
    FILE *file = fopen(path, "we");
    if (!file)
        return clr_fail_errno(error, "cannot write %s", path);
    bool written = json_dumpf(summary, file, JSON_INDENT(2)) == 0 && fputc('\n', file) != EOF;
    return fclose(file) == 0 && written ? CLREC_OK : clr_fail_errno(error, "cannot write %s", path);
}
