/* One record and its file. */
#include "records/store/record.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/device/target.h"
#include "records/store/content.h"
#include "records/system/files.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Members that a file has only if they are set, so that a plain record is as release 1 wrote it. */
static const struct {
    const char *key;
    json_type type;
    size_t offset;
} OPTIONAL_MEMBERS[] = {
    {"checks", JSON_ARRAY, offsetof(clr_record, checks)},
    {"passed", JSON_ARRAY, offsetof(clr_record, passed)},
    {"sample", JSON_OBJECT, offsetof(clr_record, sample)},
    {"refuted", JSON_ARRAY, offsetof(clr_record, refuted)},
    {"newest_spec", JSON_OBJECT, offsetof(clr_record, newest_spec)},
    {"lists_follow_shape", JSON_TRUE, offsetof(clr_record, lists_follow_shape)},
    {"needs_compiler", JSON_TRUE, offsetof(clr_record, needs_compiler)},
    {"withdrawn", JSON_STRING, offsetof(clr_record, withdrawn)},
};

static json_t **optional_member(const clr_record *record, size_t row)
{
    return (json_t **)((const char *)record + OPTIONAL_MEMBERS[row].offset);
}

void clr_record_clear(clr_record *record)
{
    json_decref(record->shape);
    json_decref(record->params);
    json_decref(record->hw);
    json_decref(record->steps);
    json_decref(record->notes);
    for (size_t i = 0; i < CLR_COUNT(OPTIONAL_MEMBERS); i++)
        json_decref(*optional_member(record, i));
    memset(record, 0, sizeof *record);
}

clr_record clr_record_copy(const clr_record *record)
{
    json_incref(record->shape);
    json_incref(record->params);
    json_incref(record->hw);
    json_incref(record->steps);
    json_incref(record->notes);
    for (size_t i = 0; i < CLR_COUNT(OPTIONAL_MEMBERS); i++)
        json_incref(*optional_member(record, i));
    return *record;
}

bool clr_refutation_is_on(const json_t *refutation, const clr_digest *model_key)
{
    return clr_json_has_string(refutation, "model_key", model_key->hex);
}

int clr_record_format(const clr_record *record)
{
    bool would_be_misused = record->newest_spec || record->lists_follow_shape ||
                            record->withdrawn || record->needs_compiler ||
                            clr_identity_is_target(&record->identity);
    for (size_t i = 0; i < json_array_size(record->refuted); i++)
        would_be_misused |=
            clr_refutation_is_on(json_array_get(record->refuted, i), &record->identity.model_key);
    return would_be_misused ? CLR_NEWEST_RECORD_FORMAT : CLR_STORE_FORMAT;
}

static json_t *binaries_to_json(const clr_record *record)
{
    json_t *binaries = json_array();
    for (size_t i = 0; i < record->binary_count; i++) {
        if (json_array_append_new(binaries, clr_binary_to_json(&record->binaries[i])) != 0) {
            json_decref(binaries);
            return NULL;
        }
    }
    return binaries;
}

static json_t *or_empty(json_t *value, json_t *(*empty)(void))
{
    return value ? json_incref(value) : empty();
}

/* False without memory. */
static bool add_optional_members(const clr_record *record, json_t *body)
{
    bool done = true;
    if (clr_record_format(record) != CLR_STORE_FORMAT)
        done &= json_object_set_new(body, "format", json_integer(clr_record_format(record))) == 0;
    if (record->spec_since_ns != record->op_since_ns)
        done &=
            json_object_set_new(body, "spec_since_ns", json_integer(record->spec_since_ns)) == 0;
    for (size_t i = 0; i < CLR_COUNT(OPTIONAL_MEMBERS); i++)
        if (*optional_member(record, i))
            done &=
                json_object_set(body, OPTIONAL_MEMBERS[i].key, *optional_member(record, i)) == 0;
    return done;
}

json_t *clr_record_body(const clr_record *record)
{
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"name", json_string(record->name)},
        {"shape", or_empty(record->shape, json_object)},
        {"params", or_empty(record->params, json_object)},
        {"time_ns", json_integer(record->time_ns)},
        {"spread_ns", json_integer(record->spread_ns)},
        {"flops", json_real(isfinite(record->flops) ? record->flops : 0)},
        {"bytes", json_real(isfinite(record->bytes) ? record->bytes : 0)},
        {"checked_against", json_string(record->checked_against)},
        {"steps", or_empty(record->steps, json_array)},
        {"device", clr_identity_to_json(&record->identity)},
        {"hw", or_empty(record->hw, json_null)},
        {"document", json_string(record->document.hex)},
        {"op_key", json_string(record->op_key.hex)},
        {"build_key", json_string(record->build_key.hex)},
        {"binaries", binaries_to_json(record)},
        {"first_tuned_ns", json_integer(record->first_tuned_ns)},
        {"op_since_ns", json_integer(record->op_since_ns)},
        {"notes", or_empty(record->notes, json_null)},
    };
    json_t *body = json_object();
    bool done = true;
    for (size_t i = 0; i < CLR_COUNT(members); i++)
        done &= json_object_set_new(body, members[i].key, members[i].value) == 0;
    if (done && add_optional_members(record, body))
        return body;
    json_decref(body);
    return NULL;
}

static bool take_string(const json_t *body, const char *key, char *out, size_t capacity)
{
    const char *value = clr_json_string(body, key, NULL);
    return value && (size_t)snprintf(out, capacity, "%s", value) < capacity;
}

static json_t *take_json(const json_t *body, const char *key, json_type type)
{
    json_t *value = json_object_get(body, key);
    return value && json_typeof(value) == type ? json_incref(value) : NULL;
}

/* Returns the first member that is not valid, or NULL. */
static const char *record_from_body(const json_t *body, clr_record *record)
{
    record->shape = take_json(body, "shape", JSON_OBJECT);
    record->params = take_json(body, "params", JSON_OBJECT);
    record->hw = take_json(body, "hw", JSON_OBJECT);
    record->steps = take_json(body, "steps", JSON_ARRAY);
    record->notes = take_json(body, "notes", JSON_OBJECT);
    record->time_ns = clr_json_int(body, "time_ns", -1);
    record->spread_ns = clr_json_int(body, "spread_ns", -1);
    record->flops = clr_json_number(body, "flops", 0);
    record->bytes = clr_json_number(body, "bytes", 0);
    record->first_tuned_ns = clr_json_int(body, "first_tuned_ns", 0);
    record->op_since_ns = clr_json_int(body, "op_since_ns", 0);
    record->spec_since_ns = clr_json_int(body, "spec_since_ns", record->op_since_ns);
    for (size_t i = 0; i < CLR_COUNT(OPTIONAL_MEMBERS); i++) {
        const char *key = OPTIONAL_MEMBERS[i].key;
        *optional_member(record, i) = take_json(body, key, OPTIONAL_MEMBERS[i].type);
        if (!*optional_member(record, i) && json_object_get(body, key))
            return key;
    }

    const json_t *binaries = json_object_get(body, "binaries");
    bool listed = json_is_array(binaries) && json_array_size(binaries) <= CLR_MAX_BINARIES;
    for (size_t i = 0; listed && i < json_array_size(binaries); i++)
        listed = clr_binary_from_json(json_array_get(binaries, i),
                                      &record->binaries[record->binary_count++]);
    const struct {
        const char *key;
        bool valid;
    } checks[] = {
        {"name", take_string(body, "name", record->name, sizeof record->name)},
        {"shape", record->shape != NULL},
        {"params", record->params != NULL},
        {"steps", record->steps != NULL},
        {"time_ns", record->time_ns >= 0},
        {"spread_ns", record->spread_ns >= 0},
        {"checked_against", take_string(body, "checked_against", record->checked_against,
                                        sizeof record->checked_against)},
        {"device", clr_identity_from_json(json_object_get(body, "device"), &record->identity,
                                          NULL) == CLREC_OK},
        {"document", clr_digest_parse(clr_json_string(body, "document", NULL), &record->document)},
        {"op_key", clr_digest_parse(clr_json_string(body, "op_key", NULL), &record->op_key)},
        {"build_key",
         clr_digest_parse(clr_json_string(body, "build_key", NULL), &record->build_key)},
        {"binaries", listed},
    };
    for (size_t i = 0; i < CLR_COUNT(checks); i++)
        if (!checks[i].valid)
            return checks[i].key;
    return NULL;
}

static bool belongs_at(const clr_record *record, const char *path)
{
    clr_path own = clr_path_of_record(record->name, &record->identity.model_key, record->shape);
    return strcmp(own.text, path) == 0 || strcmp(clr_path_of_superseded(record).text, path) == 0;
}

clrec_status clr_record_read(clr_store *store, const char *path, clr_record *record,
                             clrec_error *error)
{
    memset(record, 0, sizeof *record);
    json_t *body;
    CLR_TRY(clr_envelope_read(store, path, CLR_TYPE_RECORD, &body, error));
    const char *invalid = record_from_body(body, record);
    json_decref(body);
    if (!invalid && belongs_at(record, path))
        return CLREC_OK;
    clr_record_clear(record);
    if (invalid)
        return clr_fail(error, CLREC_DAMAGED, "%s/%s is damaged: \"%s\" is not valid",
                        clr_store_label(store), path, invalid);
    return clr_fail_damaged(error, store, path, "it holds another record than its name says");
}

/* Validates the record before writing it, so that an unreadable one never replaces a good one. */
static clrec_status write_checked(clr_store *store, const char *path, const clr_record *record,
                                  clrec_error *error)
{
    json_t *body = clr_record_body(record);
    if (!body)
        return clr_fail_memory(error);
    clr_record again = {0};
    const char *invalid = record_from_body(body, &again);
    if (!invalid && !belongs_at(&again, path))
        invalid = "device";
    clr_record_clear(&again);
    clrec_status status =
        invalid ? clr_fail(error, CLREC_BAD_INPUT, "cannot store the record of %s: bad \"%s\"",
                           record->name, invalid)
                : clr_envelope_write(store, path, CLR_TYPE_RECORD, body, error);
    json_decref(body);
    return status;
}

/* A record is later than what it replaces, even if the clocks of two machines disagree. */
static int64_t later_than(int64_t replaced_ns, int64_t now_ns)
{
    return now_ns <= replaced_ns && replaced_ns < INT64_MAX ? replaced_ns + 1 : now_ns;
}

clrec_status clr_store_put_record(clr_store *store, const clr_record *record, clrec_error *error)
{
    clr_path path = clr_path_of_record(record->name, &record->identity.model_key, record->shape);
    clr_record present;
    clrec_error cause;
    CLR_TRY(
        clr_skip_damaged(clr_record_read(store, path.text, &present, &cause), &cause, NULL, error));
    clr_record stamped = *record;
    int64_t now_ns = clr_wall_ns();
    stamped.op_since_ns = clr_digest_equal(&present.op_key, &record->op_key)
                              ? present.op_since_ns
                              : later_than(present.op_since_ns, now_ns);
    /* A target's record borrows its spec, which does not become the newest by that. */
    if (clr_identity_is_target(&record->identity))
        stamped.spec_since_ns = record->spec_since_ns;
    else if (!clr_digest_equal(&present.document, &record->document))
        stamped.spec_since_ns = later_than(present.spec_since_ns, now_ns);
    else if (record->spec_since_ns < present.spec_since_ns)
        stamped.spec_since_ns = present.spec_since_ns;
    clr_record_clear(&present);
    return write_checked(store, path.text, &stamped, error);
}

clrec_status clr_store_get_record(clr_store *store, const char *name, const clr_digest *model_key,
                                  const json_t *shape, clr_record *record, clrec_error *error)
{
    clr_path path = clr_path_of_record(name, model_key, shape);
    clrec_status status = clr_record_read(store, path.text, record, error);
    if (status == CLREC_OK && (strcmp(record->name, name) != 0 ||
                               !clr_digest_equal(&record->identity.model_key, model_key))) {
        clr_record_clear(record);
        status = CLREC_NOT_FOUND;
    }
    if (status == CLREC_NOT_FOUND)
        return clr_fail(error, status, "%s has no record of %s for this device and shape",
                        clr_store_label(store), name);
    return status;
}

clrec_status clr_store_lock(clr_store *store, const char *name, int *lock, clrec_error *error)
{
    /* Locking the folder leaves no lock file to commit or to go stale. */
    CLR_TRY(clr_store_open_folder(store, clr_path_of_records(name, NULL).text, true, lock, error));
    /* Where the file system has no locks, records still appear whole. */
    clr_lock_folder(*lock, CLR_LOCK_EXCLUSIVE);
    return CLREC_OK;
}

void clr_store_unlock(int lock)
{
    if (lock < 0)
        return;
    clr_lock_folder(lock, CLR_LOCK_RELEASE); /* a forked child may share the descriptor */
    close(lock);
}
