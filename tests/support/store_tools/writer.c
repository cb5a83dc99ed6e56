/*
 * Writes to the store argv[1] as a tuner does, without a device. Each line of stdin is an action,
 * and is answered with "ok" or with the error once it is done.
 */
#include "manage/journal/journal.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "tests/support/store_tools/made_up.h"
#include "tuner/spec/spec.h"

typedef struct writer {
    clr_store *store;
    clr_journal *journal;
    char journal_name[256];
    clr_spec spec;
    const json_t *action;
    clr_record record;
} writer;

static clrec_status put_trial(writer *w, clrec_error *error)
{
    if (!w->journal || strcmp(w->journal_name, w->record.name) != 0) {
        clr_journal_close(w->journal);
        CLR_TRY(clr_journal_open(w->store, w->record.name, &w->journal, error));
        memcpy(w->journal_name, w->record.name, sizeof w->journal_name);
    }
    clr_trial trial = {
        .op_key = w->record.op_key,
        .identity = &w->record.identity,
        .shape = w->record.shape,
        .params = w->record.params,
        .time_ns = w->record.time_ns,
        .ended_ns = clr_wall_ns(),
        .message = clr_json_string(w->action, "message", NULL),
    };
    if (!clr_outcome_parse(clr_json_string(w->action, "outcome", "ok"), &trial.outcome))
        return clr_fail(error, CLREC_BAD_INPUT, "no such outcome");
    return clr_journal_append(w->journal, &trial, error);
}

static clrec_status put_binary(writer *w, clrec_error *error)
{
    const char *bytes = clr_json_string(w->action, "binary", "");
    w->record.binary_count = 1;
    return clr_store_put_binary(w->store, &w->record.build_key, &w->record.identity,
                                CLR_BINARY_NATIVE, bytes, strlen(bytes),
                                json_object_get(w->action, "notes"), w->record.binaries, error);
}

static clrec_status replace_record(writer *w, clrec_error *error)
{
    clr_record old;
    clrec_status status = clr_store_get_record(
        w->store, w->record.name, &w->record.identity.model_key, w->record.shape, &old, error);
    if (status == CLREC_OK && clr_json_flag(w->action, "if_faster") &&
        old.time_ns <= w->record.time_ns) {
        clr_record_clear(&old);
        return CLREC_OK;
    }
    status = put_binary(w, error);
    if (status == CLREC_OK)
        status = clr_store_put_record(w->store, &w->record, error);
    if (status == CLREC_OK && old.binary_count)
        status = clr_store_drop_binary(w->store, old.name, old.binaries, error);
    clr_record_clear(&old);
    return status;
}

static clrec_status put_record(writer *w, clrec_error *error)
{
    for (size_t i = 0; i < w->spec.op->blob_count; i++)
        CLR_TRY(clr_store_put_blob(w->store, w->spec.blobs[i].data, w->spec.blobs[i].size, error));
    CLR_TRY(clr_store_put_op(w->store, w->spec.op, &w->record.document, error));
    int lock;
    CLR_TRY(clr_store_lock(w->store, w->record.name, &lock, error));
    clrec_status status = replace_record(w, error);
    clr_store_unlock(lock);
    return status;
}

static void act(writer *w, const json_t *action)
{
    w->action = action;
    MUST(clr_spec_load(clr_json_string(action, "spec", ""), &w->spec, &error));
    clr_identity device = made_up_device(clr_json_string(action, "device", "Alpha"),
                                         clr_json_string(action, "driver", "1.0"));
    w->record = made_up_record(clr_json_string(action, "name", w->spec.op->name), w->spec.op,
                               &device, json_incref(json_object_get(action, "shape")),
                               json_incref(json_object_get(action, "params")));
    w->record.time_ns = clr_json_int(action, "time_ns", 0);
    w->record.first_tuned_ns = clr_json_int(action, "first_tuned_ns", 1);
    const char *what = clr_json_string(action, "put", "");
    clrec_error error;
    clrec_status status = strcmp(what, "trial") == 0    ? put_trial(w, &error)
                          : strcmp(what, "binary") == 0 ? put_binary(w, &error)
                                                        : put_record(w, &error);
    puts(status == CLREC_OK ? "ok" : error.message);
    fflush(stdout);
    clr_record_clear(&w->record);
    clr_spec_clear(&w->spec);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    writer w = {0};
    MUST(clr_store_open(argv[1], true, &w.store, &error));
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        json_t *action = json_loads(line, 0, NULL);
        act(&w, action);
        json_decref(action);
    }
    free(line);
    clr_journal_close(w.journal);
    clr_store_close(w.store);
    return 0;
}
