#include "manage/review/review.h"

#include "manage/review/refutations.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/load/candidate.h"
#include "records/load/serving.h"
#include "records/store/content.h"
#include "support/base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct reviewer {
    clr_store *store;
    clr_op_cache ops;
    clr_findings findings;
    json_t *specs;   /* an excerpt of each spec that the records know, by document and model */
    json_t *adopted; /* that of clr_review_options.spec, or NULL */
} reviewer;

static void reviewer_clear(reviewer *self)
{
    clr_op_cache_clear(&self->ops);
    clr_findings_clear(&self->findings);
    json_decref(self->specs);
    json_decref(self->adopted);
}

static int64_t since_ns(const json_t *spec)
{
    return clr_json_int(spec, "since_ns", 0);
}

/* In the form of a record's `newest_spec`. */
static json_t *excerpt(const reviewer *self, const clr_op *op, const clr_digest *document,
                       const clr_identity *identity, json_t *hw, int64_t date_ns)
{
    return clr_must(json_pack("{sI ss ss ss sO sO* sO* sb sO*}", "since_ns", (json_int_t)date_ns,
                              "document", document->hex, "kernel_key",
                              clr_findings_kernel_key(&self->findings, op), "model_key",
                              identity->model_key.hex, "shape", op->default_shape, "params",
                              json_object_get(op->document, "params"), "constraints",
                              json_object_get(op->document, "constraints"), CLR_LISTS_ONLY_GUIDE,
                              op->lists_only_guide, "hw", hw));
}

/* Takes the reference to `spec`. */
static void note_spec(reviewer *self, json_t *spec)
{
    char key[2 * sizeof(clr_digest)];
    snprintf(key, sizeof key, "%s%s", clr_json_string(spec, "document", ""),
             clr_json_string(spec, "model_key", ""));
    const json_t *known = json_object_get(self->specs, key);
    if (!known || since_ns(spec) > since_ns(known))
        json_object_set_nocheck(self->specs, key, spec);
    json_decref(spec);
}

/* Leaves *op NULL if the record's source is lost, which is for `verify` to report. */
static clrec_status find_op(reviewer *self, const clr_record *record, const clr_op **op,
                            clrec_error *error)
{
    clrec_error cause;
    *op = NULL;
    clrec_status status = clr_op_cache_get(&self->ops, self->store, &record->document, op, &cause);
    return status == CLREC_NO_MEMORY ? clr_fail_memory(error) : CLREC_OK;
}

static clrec_status gather(reviewer *self, const clr_record *records, size_t count,
                           clrec_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const clr_record *record = &records[i];
        const clr_op *op;
        CLR_TRY(find_op(self, record, &op, error));
        if (!op)
            continue;
        clr_findings_want(&self->findings, op, record->params, record->refuted);
        clr_findings_note_model(&self->findings, &record->identity);
        note_spec(self, excerpt(self, op, &record->document, &record->identity, record->hw,
                                record->spec_since_ns));
        if (record->newest_spec)
            note_spec(self, json_incref(record->newest_spec));
    }
    return CLREC_OK;
}

/* The spec is later than all that are known, even if the clocks of two machines disagree. */
static clrec_status adopt(reviewer *self, const clr_review_options *options, clrec_error *error)
{
    const clr_op *op = options->spec->op;
    int64_t date_ns = clr_wall_ns();
    const char *key;
    json_t *spec;
    json_object_foreach (self->specs, key, spec)
        if (since_ns(spec) >= date_ns && since_ns(spec) < INT64_MAX)
            date_ns = since_ns(spec) + 1;
    clr_digest document;
    CLR_TRY(clr_document_key(op, &document, error));
    clr_findings_want(&self->findings, op, NULL, NULL);
    self->adopted = excerpt(self, op, &document, options->identity, options->spec->hw, date_ns);
    return CLREC_OK;
}

/*
 * A spec with other kernels may be another device's own under the same name. And where lists only
 * guide, as in the templates, the constraints are those of one source and say nothing of another.
 */
static bool governs(const reviewer *self, const json_t *spec, const clr_record *record,
                    const clr_op *op)
{
    return clr_json_has_string(spec, "kernel_key", clr_findings_kernel_key(&self->findings, op)) ||
           (clr_json_has_string(spec, "model_key", record->identity.model_key.hex) &&
            !op->lists_only_guide);
}

static json_t *newest_known(const reviewer *self, const clr_record *record, const clr_op *op)
{
    json_t *newest = NULL, *spec;
    const char *key, *newest_key = "";
    json_object_foreach (self->specs, key, spec) {
        bool later = !newest || since_ns(spec) > since_ns(newest) ||
                     (since_ns(spec) == since_ns(newest) && strcmp(key, newest_key) > 0);
        if (later && governs(self, spec, record, op)) {
            newest = spec;
            newest_key = key;
        }
    }
    return newest;
}

/* Takes the reference to `value`, which may be NULL. */
static void replace(json_t **member, json_t *value)
{
    json_decref(*member);
    *member = value;
}

/* The record keeps the newest spec only if that is another, and could keep it from some shape. */
static clrec_status apply_newest_spec(const reviewer *self, clr_record *record, clr_env *home,
                                      clrec_error *error)
{
    json_t *newest = newest_known(self, record, home->op);
    const char *document = clr_json_string(self->adopted, "document", "");
    if (self->adopted && governs(self, self->adopted, record, home->op) &&
        !clr_json_has_string(newest, "document", document)) {
        newest = self->adopted;
        if (strcmp(document, record->document.hex) == 0)
            record->spec_since_ns = since_ns(newest);
    }
    bool narrows = false;
    if (!clr_json_has_string(newest, "document", record->document.hex))
        CLR_TRY(clr_spec_narrows(record, home, newest, &narrows, error));
    /* A spec's date moves on with each record that is made from it. That is worth no rewrite. */
    if (!narrows || !clr_json_has_string(record->newest_spec, "document",
                                         clr_json_string(newest, "document", "")))
        replace(&record->newest_spec, narrows ? json_incref(newest) : NULL);
    return CLREC_OK;
}

/* NULL for a record that does not fit its operation, which the library refuses too. */
static clr_env *env_at(const clr_record *record, const clr_op *op, const json_t *shape)
{
    clr_env *env = NULL;
    if (clr_env_create(op, shape, record->hw, &env, NULL) == CLREC_OK &&
        clr_env_set_params(env, record->params, NULL) == CLREC_OK)
        return env;
    clr_env_destroy(env);
    return NULL;
}

/*
 * A user who rules out the shape where a variant failed has explained the failure, and it no longer
 * tells against other shapes. The journal keeps it, in case the spec lets that shape in again.
 */
static void drop_explained(clr_record *record, const clr_op *op)
{
    for (size_t i = json_array_size(record->refuted); i-- > 0;) {
        const json_t *refutation = json_array_get(record->refuted, i);
        clr_env *env = env_at(record, op, json_object_get(refutation, "shape"));
        clr_objection objection;
        if (env && !clr_json_flag(refutation, "every_shape") &&
            clr_may_serve(record, &record->identity.model_key, env, &objection, NULL) ==
                CLREC_NOT_FOUND &&
            objection != CLR_OBJECTION_REFUTED)
            json_array_remove(record->refuted, i);
        clr_env_destroy(env);
    }
    if (!json_array_size(record->refuted))
        replace(&record->refuted, NULL);
}

static clrec_status conclude(clr_record *record, clr_env *home, clrec_error *error)
{
    drop_explained(record, home->op);
    replace(&record->needs_compiler, home->op->compiler ? json_true() : NULL);
    bool narrows;
    CLR_TRY(clr_spec_narrows(record, home, NULL, &narrows, error));
    replace(&record->lists_follow_shape, narrows ? json_true() : NULL);
    clrec_error why;
    clrec_status status = clr_may_serve(record, &record->identity.model_key, home, NULL, &why);
    if (status == CLREC_NO_MEMORY)
        return clr_fail_memory(error);
    replace(&record->withdrawn, status == CLREC_OK ? NULL : clr_must(clr_json_text(why.message)));
    return CLREC_OK;
}

clrec_status clr_review_conclude(clr_record *record, const clr_op *op, clrec_error *error)
{
    clr_env *home = env_at(record, op, record->shape);
    clrec_status status = home ? conclude(record, home, error) : CLREC_OK;
    clr_env_destroy(home);
    return status;
}

static clrec_status apply(reviewer *self, clr_record *record, clrec_error *error)
{
    const clr_op *op;
    CLR_TRY(find_op(self, record, &op, error));
    clr_env *home = op ? env_at(record, op, record->shape) : NULL;
    if (!home)
        return CLREC_OK;
    replace(&record->refuted,
            clr_findings_against(&self->findings, op, record->params, &record->identity));
    clrec_status status = apply_newest_spec(self, record, home, error);
    if (status == CLREC_OK)
        status = conclude(record, home, error);
    clr_env_destroy(home);
    return status;
}

char *clr_describe_withdrawal(const clr_record *record)
{
    clr_text text = {0};
    clr_text_printf(&text, "the record of %s%s", record->name,
                    json_object_size(record->shape) ? " for " : "");
    clr_json_assignments(&text, record->shape);
    clr_text_printf(&text, " on %s is not served: %s", record->identity.name,
                    json_string_value(record->withdrawn));
    return clr_must(clr_text_take(&text));
}

static clrec_status apply_and_store(reviewer *self, clr_record *record,
                                    const clr_review_options *options, clrec_error *error)
{
    json_t *before = clr_must(clr_record_body(record));
    bool was_served = !record->withdrawn;
    clrec_status status = apply(self, record, error);
    json_t *after = clr_must(clr_record_body(record));
    if (status == CLREC_OK && !json_equal(before, after))
        status = clr_store_put_record(self->store, record, error);
    json_decref(before);
    json_decref(after);
    if (status == CLREC_OK && was_served && record->withdrawn && options->withdrawn)
        options->withdrawn(options->context, record);
    return status;
}

/* Those in `stored` are written back, and the incoming ones only changed in memory. */
static clrec_status review(reviewer *self, const char *name, clr_record_list *stored,
                           const clr_review_options *options, clrec_error *error)
{
    self->specs = clr_must(json_object());
    CLR_TRY(gather(self, stored->items, stored->count, error));
    CLR_TRY(gather(self, options->incoming, options->incoming_count, error));
    if (options->spec)
        CLR_TRY(adopt(self, options, error));
    CLR_TRY(clr_findings_read(&self->findings, self->store, name, error));
    for (size_t i = 0; i < stored->count; i++)
        CLR_TRY(apply_and_store(self, &stored->items[i], options, error));
    for (size_t i = 0; i < options->incoming_count; i++)
        CLR_TRY(apply(self, &options->incoming[i], error));
    return CLREC_OK;
}

clrec_status clr_review(clr_store *store, const char *name, const clr_review_options *options,
                        clrec_error *error)
{
    static const clr_review_options defaults;
    options = options ? options : &defaults;
    int lock;
    /* Locking would make the folder of a name that has no record. */
    if (!options->incoming_count) {
        if (clr_store_open_folder(store, clr_path_of_records(name, NULL).text, false, &lock,
                                  NULL) != CLREC_OK)
            return CLREC_OK;
        close(lock);
    }
    CLR_TRY(clr_store_lock(store, name, &lock, error));
    reviewer self = {.store = store};
    clr_record_list stored;
    clrec_status status = clr_store_list_records(store, name, NULL, NULL, &stored, error);
    if (status == CLREC_OK && stored.count + options->incoming_count)
        status = review(&self, name, &stored, options, error);
    clr_record_list_clear(&stored);
    reviewer_clear(&self);
    clr_store_unlock(lock);
    return status;
}

clrec_status clr_review_list(clr_store *store, clr_record_list *records, clrec_error *error)
{
    clrec_status status = CLREC_OK;
    for (size_t at = 0, count; status == CLREC_OK && at < records->count; at += count) {
        count = clr_record_list_run(records, at);
        reviewer self = {.store = store};
        clr_review_options options = {.incoming = &records->items[at], .incoming_count = count};
        status = review(&self, records->items[at].name, &(clr_record_list){0}, &options, error);
        reviewer_clear(&self);
    }
    return status;
}
