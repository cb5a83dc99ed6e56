/*
 * The "hints" format: for each operation, device and shape, the fastest variants with their times,
 * as schemas/hints.schema.json describes them. `cltuner tune --hints` reads it. It is meant to be
 * shared, so it holds no source, path or message.
 */
#include "manage/export/writer.h"

#include "records/base/json.h"
#include "records/base/map.h"
#include "support/base/alloc.h"

#include <stdlib.h>

enum { VARIANTS_KEPT = 32 };

/* A variant's latest trial counts. The first pass finds those, and the second ranks them. */
typedef struct hints {
    clr_map latest;  /* variant to 1 + ended_ns */
    json_t *entries; /* by the hex of their keys */
} hints;

/* Times of different sources do not compare, so each has its own entry. */
static clr_digest key_of(const char *name, const clr_trial *trial, bool with_params)
{
    clr_hasher hasher;
    clr_hash_begin(&hasher, "hint");
    clr_hash_string(&hasher, name);
    clr_hash_string(&hasher, trial->op_key.hex);
    clr_hash_string(&hasher, trial->identity->model_key.hex);
    clr_hash_json(&hasher, trial->shape);
    clr_hash_json(&hasher, with_params ? trial->params : NULL);
    return clr_hash_end(&hasher);
}

/* An audit's pass has no time, and says nothing about the speed. */
static bool is_verdict(const clr_trial *trial)
{
    return trial->outcome != CLR_TRIAL_OK || trial->time_ns > 0;
}

static clrec_status find_latest(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)error;
    hints *self = context;
    clr_digest digest = key_of(name, trial, true);
    uint64_t key = clr_digest_prefix(&digest), ended = 1 + (uint64_t)trial->ended_ns;
    if (is_verdict(trial) && ended > clr_map_get(&self->latest, key))
        clr_must(clr_map_put(&self->latest, key, ended));
    return CLREC_OK;
}

static json_t *variants_of(hints *self, const char *name, const clr_trial *trial)
{
    clr_digest key = key_of(name, trial, false);
    if (!json_object_get(self->entries, key.hex))
        json_object_set_new(
            self->entries, key.hex,
            clr_must(json_pack("{ss ss ss sO s[]}", "name", name, "device", trial->identity->name,
                               "vendor", trial->identity->vendor, "shape", trial->shape,
                               "variants")));
    return json_object_get(json_object_get(self->entries, key.hex), "variants");
}

/* A variant that is listed already keeps the lower of its times. */
static void rank(hints *self, const char *name, const clr_trial *trial)
{
    json_t *variants = variants_of(self, name, trial);
    size_t place = 0;
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *listed = json_array_get(variants, i);
        bool is_ahead = clr_json_int(listed, "time_ns", 0) <= trial->time_ns;
        if (json_equal(json_object_get(listed, "params"), trial->params)) {
            if (is_ahead)
                return;
            json_array_remove(variants, i);
            break;
        }
        place += is_ahead;
    }
    json_array_insert_new(
        variants, place,
        json_pack("{sOsI}", "params", trial->params, "time_ns", (json_int_t)trial->time_ns));
    if (json_array_size(variants) > VARIANTS_KEPT)
        json_array_remove(variants, VARIANTS_KEPT);
}

/* The finals time a winner more exactly, and one that was built or pruned has no trial at all. */
static clrec_status rank_records(hints *self, const clr_export *request, clrec_error *error)
{
    clr_record_list records = {0};
    clrec_status status = clr_select_served(request->store, &request->selection, request->sink,
                                            request->withdrawn, &records, error);
    for (size_t i = 0; status == CLREC_OK && i < records.count; i++) {
        const clr_record *record = &records.items[i];
        if (record->time_ns > 0)
            rank(self, record->name,
                 &(clr_trial){.op_key = record->op_key,
                              .identity = &record->identity,
                              .shape = record->shape,
                              .params = record->params,
                              .time_ns = record->time_ns});
    }
    clr_record_list_clear(&records);
    return status;
}

static clrec_status rank_latest(void *context, const char *name, const clr_trial *trial,
                                clrec_error *error)
{
    (void)error;
    hints *self = context;
    clr_digest digest = key_of(name, trial, true);
    uint64_t key = clr_digest_prefix(&digest);
    if (trial->outcome != CLR_TRIAL_OK || !is_verdict(trial) ||
        clr_map_get(&self->latest, key) != 1 + (uint64_t)trial->ended_ns)
        return CLREC_OK;
    clr_map_remove(&self->latest, key);
    rank(self, name, trial);
    return CLREC_OK;
}

/* One line for the labels and one for each variant, so that people can edit and merge the file. */
static void write_entry(const json_t *entry, clr_text *out)
{
    const json_t *variants = json_object_get(entry, "variants");
    json_t *labels = clr_must(json_copy((json_t *)entry));
    json_object_del(labels, "variants");
    char *text = clr_must(json_dumps(labels, JSON_EMBED));
    clr_text_printf(out, "\n  {%s, \"variants\": [", text);
    free(text);
    json_decref(labels);
    for (size_t i = 0; i < json_array_size(variants); i++) {
        text = clr_must(json_dumps(json_array_get(variants, i), 0));
        clr_text_printf(out, "%s\n    %s", i ? "," : "", text);
        free(text);
    }
    clr_text_add(out, "\n  ]}");
}

static void write_entries(json_t *entries, clr_text *out)
{
    const char *key, *separator = "";
    json_t *entry;
    clr_text_add(out, "{\"format\": 1, \"hints\": [");
    json_object_foreach (entries, key, entry) {
        clr_text_add(out, separator);
        write_entry(entry, out);
        separator = ",";
    }
    clr_text_add(out, "\n]}\n");
}

static clrec_status write_hints(const clr_export *request, clr_text *out, clrec_error *error)
{
    hints self = {.entries = clr_must(json_object())};
    clrec_status status = clr_select_trials(request->store, &request->selection, find_latest, &self,
                                            request->sink, error);
    if (status == CLREC_OK)
        status =
            clr_select_trials(request->store, &request->selection, rank_latest, &self, NULL, error);
    if (status == CLREC_OK)
        status = rank_records(&self, request, error);
    if (status == CLREC_OK && !json_object_size(self.entries))
        status = clr_fail_unselected(request->store, &request->selection, "timed variant", error);
    if (status == CLREC_OK)
        write_entries(self.entries, out);
    clr_map_clear(&self.latest);
    json_decref(self.entries);
    return status;
}

const clr_export_format clr_export_format_hints = {
    .name = "hints", .of_trials = true, .write = write_hints};
