#include "manage/explain/explain.h"

#include "clrecords/clrecords.h"
#include "records/base/json.h"
#include "records/load/choose.h"
#include "records/load/ranges.h"
#include "records/load/usable_binaries.h"
#include "support/base/alloc.h"

#include <string.h>

typedef struct explanation {
    const clr_lookup *query;
    json_t *report;
} explanation;

/* Appends a row that compares the record's value with this device's, for each key of either. */
static void compare(json_t *fields, const char *group, const json_t *stored, const json_t *here)
{
    json_t *keys = clr_must(json_deep_copy(stored));
    json_object_update_missing(keys, (json_t *)here);
    const char *key;
    json_t *unused;
    json_object_foreach (keys, key, unused) {
        json_t *a = json_object_get(stored, key), *b = json_object_get(here, key);
        json_array_append_new(fields,
                              json_pack("{s:s++, s:O?, s:O?, s:b}", "field", group, ".", key,
                                        "record", a, "here", b, "same", json_equal(a, b)));
    }
    json_decref(keys);
}

static json_t *compare_fields(const clr_candidate *candidate, const clr_lookup *query)
{
    json_t *fields = clr_must(json_array());
    json_t *stored = clr_must(clr_identity_to_json(&candidate->record.identity));
    json_t *here = clr_must(clr_identity_to_json(&query->target->identity));
    compare(fields, "model", json_object_get(stored, "model"), json_object_get(here, "model"));
    compare(fields, "driver", json_object_get(stored, "driver"), json_object_get(here, "driver"));
    if (candidate->env)
        compare(fields, "shape", candidate->record.shape, candidate->env->shape);
    json_decref(stored);
    json_decref(here);
    return fields;
}

static bool needs_compiler(const clr_candidate *candidate)
{
    return strcmp(candidate->launch->compiler, CLR_DRIVER_COMPILER) != 0;
}

/* Finds the first binary that is intact. Whether the driver takes it shows only on loading. */
static clrec_status find_origin(const clr_candidate *candidate, const clr_lookup *query,
                                clrec_origin *origin, clr_text *details, clrec_error *error)
{
    clr_usable_binaries offers;
    CLR_TRY(clr_usable_binaries_find(query->store, NULL, &candidate->record, query->target, &offers,
                                     details, error));
    for (size_t i = 0; i < offers.count; i++) {
        const clr_binary *binary = &offers.items[i].binary;
        clr_text bytes = {0};
        clrec_error cause;
        clrec_status status = clr_store_get_binary(query->store, binary, &bytes, NULL, &cause);
        clr_text_free(&bytes);
        if (status == CLREC_OK && offers.items[i].origin == CLREC_FROM_UNVERIFIED_BINARY) {
            clr_text_add(details, "an unverified binary of this architecture is stored; ");
            break;
        }
        if (status == CLREC_OK) {
            *origin = offers.items[i].origin;
            clr_text_printf(details, "an intact %s of this model and driver is stored",
                            clrec_origin_name(*origin));
            return CLREC_OK;
        }
        if (clr_is_fatal_to_lookup(status))
            return clr_fail(error, status, "%s", cause.message);
        clr_text_printf(details, "%s; ", cause.message);
    }
    bool is_target = clr_identity_is_target(&candidate->record.identity);
    *origin = is_target ? CLREC_FROM_UNVERIFIED_BINARY : CLREC_FROM_SOURCE;
    clr_text_add(details, is_target ? "'clrecords run --allow-unverified' verifies it"
                          : needs_compiler(candidate)
                              ? "'clrecords rebuild' must run its compiler first"
                              : "the stored source would be compiled");
    return CLREC_OK;
}

static clrec_status consider(void *context, clr_candidate *candidate, bool *done,
                             clrec_error *error)
{
    static const char *const checks[] = {
        [CLR_RECORD_MISMATCH_VENDOR] = "vendor",
        [CLR_RECORD_MISMATCH_DAMAGE] = "damage",
        [CLR_RECORD_MISMATCH_SHAPE] = "shape",
        [CLR_RECORD_MISMATCH_HARDWARE] = "hardware",
        [CLR_RECORD_MISMATCH_CONSTRAINT] = "constraint",
        [CLR_RECORD_MISMATCH_DEFINES] = "defines",
        [CLR_RECORD_MISMATCH_LAUNCH] = "launch",
        [CLR_RECORD_MISMATCH_VALUE] = "value",
        [CLR_RECORD_MISMATCH_REFUTED] = "refuted",
    };
    const explanation *state = context;
    bool fits = candidate->mismatch == CLR_RECORD_FITS;
    clrec_origin origin = CLREC_FROM_SOURCE;
    if (fits)
        CLR_TRY(find_origin(candidate, state->query, &origin, &candidate->why, error));
    const char *failed_check = checks[candidate->mismatch];
    if (fits && origin == CLREC_FROM_SOURCE && needs_compiler(candidate)) {
        fits = false;
        failed_check = "compiler";
    }
    if (!candidate->same_model)
        origin = CLREC_FROM_SIMILAR_DEVICE;

    json_t *records = json_object_get(state->report, "records");
    if (fits && candidate->same_model && origin != CLREC_FROM_UNVERIFIED_BINARY &&
        json_is_null(json_object_get(state->report, "chosen")))
        json_object_set_new(state->report, "chosen",
                            json_integer((json_int_t)json_array_size(records)));
    if (candidate->env && json_is_null(json_object_get(state->report, "shape")))
        json_object_set(state->report, "shape", candidate->env->shape);
    const clr_record *record = &candidate->record;
    json_t *entry =
        json_pack("{s:s, s:O, s:O, s:I, s:b, s:b, s:b, s:s?, s:s?, s:o, s:o, s:o?}", "device",
                  record->identity.name, "shape", record->shape, "params", record->params,
                  "time_ns", (json_int_t)record->time_ns, "same_model", candidate->same_model,
                  "exact_shape", candidate->exact_shape, "applies", fits, "failed_check",
                  failed_check, "origin", fits ? clrec_origin_name(origin) : NULL, "reason",
                  clr_json_text(clr_text_string(&candidate->why)), "fields",
                  compare_fields(candidate, state->query), "steps",
                  fits ? clr_launch_steps_json(candidate->launch) : NULL);
    if (candidate->range)
        json_object_set_new(entry, "selector",
                            json_pack("{sOso?}", "range", candidate->range, "predicted_ns",
                                      json_real(candidate->predicted_ns)));
    if (candidate->has_new_defines)
        json_object_set_new(entry, "new_defines", json_true());
    json_array_append_new(records, clr_must(entry));
    *done = false;
    return CLREC_OK;
}

static void damaged(void *context, const clrec_error *damage)
{
    const explanation *state = context;
    json_t *list = json_object_get(state->report, "damage");
    json_t *message = clr_must(clr_json_text(damage->message));
    bool known = false;
    for (size_t i = 0; i < json_array_size(list); i++)
        known = known || json_equal(json_array_get(list, i), message);
    if (!known)
        json_array_append(list, message);
    json_decref(message);
}

clrec_status clr_explain(clr_store *store, const char *name, const json_t *shape,
                         const clr_device_info *target, json_t **report, clrec_error *error)
{
    clr_op_cache ops = {0};
    clr_tuned_ranges ranges = {0};
    clr_kindred kindred = {0};
    const clr_lookup query = {.store = store,
                              .ops = &ops,
                              .ranges = &ranges,
                              .target = target,
                              .name = name,
                              .kindred = &kindred,
                              .shape = shape,
                              .other_models = true};
    explanation state = {
        &query, clr_must(json_pack("{s:o, s:o, s:n, s:n, s:[], s:[]}", "name", clr_json_text(name),
                                   "device", clr_identity_to_json(&target->identity), "shape",
                                   "chosen", "records", "damage"))};
    clrec_status status = clr_choose(&query, &(clr_chooser){consider, damaged, &state}, error);
    clr_tuned_ranges_clear(&ranges);
    clr_op_cache_clear(&ops);
    if (status == CLREC_OK)
        *report = state.report;
    else
        json_decref(state.report);
    return status;
}
