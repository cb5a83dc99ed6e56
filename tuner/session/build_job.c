/* The build and rebuild jobs: each lists the records to make, and hands them to build_request.c. */
#include "manage/review/review.h"
#include "records/device/same_card.h"
#include "support/base/alloc.h"
#include "tuner/session/build_request.h"
#include "tuner/session/finalize.h"
#include "tuner/session/serving.h"
#include "tuner/session/stored_binaries.h"
#include "tuner/session/stored_spec.h"

#include <stdlib.h>
#include <string.h>

/* Runs the requests, reports each as a result, and clears them. */
static clrec_status run_requests(clr_session *session, clr_build_request *requests, size_t count,
                                 clr_build_totals *totals, clrec_error *error)
{
    clrec_status status =
        count ? clr_build_requests_run(session, requests, count, error) : CLREC_OK;
    totals->builds += clr_pool_totals_of(session->pool)->builds;
    for (size_t i = 0; i < count; i++) {
        clr_session_emit_result(session, clr_build_request_json(session, &requests[i]));
        if (totals->first_failure == CLREC_OK)
            totals->first_failure = requests[i].failure.status;
        clr_build_request_clear(&requests[i]);
    }
    return status;
}

static clrec_status build_for_model(clr_session *session, const clr_build_job *job,
                                    clr_build_totals *totals, clrec_error *error)
{
    size_t shape_count = job->shapes ? json_array_size(job->shapes) : 1;
    size_t count = job->spec_count * shape_count;
    clr_build_request *requests = clr_alloc(count, sizeof *requests);
    for (size_t i = 0; i < count; i++) {
        const clr_spec *spec = &job->specs[i / shape_count];
        const json_t *shape = json_array_get(job->shapes, i % shape_count);
        if (clr_build_request_init(&requests[i], session, spec, shape, job->params, error) !=
            CLREC_OK)
            requests[i].failure = *error;
        if (job->is_tvm_module)
            requests[i].final.notes = json_pack("{ss}", "module", spec->op->description);
    }
    clrec_status status = run_requests(session, requests, count, totals, error);
    free(requests);
    return status;
}

clrec_status clr_session_build(clr_session *session, const clr_build_job *job,
                               clr_build_totals *totals, clrec_error *error)
{
    *totals = (clr_build_totals){0};
    for (size_t model = 0; model < clr_pool_model_count(session->pool); model++) {
        clr_session_choose_model(session, model);
        CLR_TRY(build_for_model(session, job, totals, error));
    }
    return CLREC_OK;
}

typedef struct rebuild_state {
    clr_session *session;
    const char *name;
    clr_build_totals *totals;
    size_t records_found;
} rebuild_state;

static void report_damage(void *context, const clrec_error *damage)
{
    rebuild_state *self = context;
    self->totals->damaged++;
    clr_session_emit(self->session,
                     &(clr_session_event){.kind = CLR_SESSION_DAMAGE, .message = damage->message});
}

static void request_record(const clr_session *session, const clr_record *record,
                           const clr_spec *spec, clr_build_request *request)
{
    clrec_error error;
    if (clr_build_request_init(request, session, spec, record->shape, record->params, &error) !=
        CLREC_OK)
        request->failure = error;
    request->from_store = true;
    /* "anchor" is the stored name of the reference variant. */
    request->problem.reference_variant = json_incref(json_object_get(record->notes, "anchor"));
    request->final.notes = json_copy(record->notes);
    /* This note says how the time was taken, and the time is taken anew. */
    json_object_del(request->final.notes, "cold_cache");
}

static bool has_like(const clr_record_list *list, const clr_record *record)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, record->name) == 0 &&
            json_equal(list->items[i].shape, record->shape))
            return true;
    return false;
}

/* Adds the records that this card has only under another name, which then get this one too. */
static clrec_status add_renamed(const rebuild_state *self, clr_record_list *own, clrec_error *error)
{
    const clr_session *session = self->session;
    const clr_identity *here = clr_pool_identity(session->pool);
    bool is_cpu = clr_json_has_string(json_object_get(session->hw, "device"), "type", "cpu");
    clr_record_list all;
    if (clr_store_list_records(session->store, self->name, NULL, NULL, &all, NULL) != CLREC_OK)
        return CLREC_OK; /* another model's newer format is no reason to stop */
    clrec_status status = clr_review_list(session->store, &all, error);
    own->items = clr_must(realloc(own->items, (own->count + all.count + 1) * sizeof *own->items));
    for (size_t i = 0; status == CLREC_OK && i < all.count; i++) {
        clr_record *record = &all.items[i];
        if (clr_digest_equal(&record->identity.model_key, &here->model_key) || record->withdrawn ||
            !clr_same_card(&record->identity, here, is_cpu) || has_like(own, record))
            continue;
        own->items[own->count] = *record;
        own->items[own->count++].binary_count = 0;
        *record = (clr_record){0};
    }
    clr_record_list_clear(&all);
    return status;
}

/* Release 1's records have not learnt what its journals say, and the library reads only records. */
static clrec_status store_objections(clr_store *store, const clr_record_list *reviewed,
                                     clrec_error *error)
{
    const char *done = "";
    for (size_t i = 0; i < reviewed->count; i++) {
        const clr_record *record = &reviewed->items[i];
        if ((!record->withdrawn && !record->refuted) || strcmp(record->name, done) == 0)
            continue;
        CLR_TRY(clr_review(store, record->name, NULL, error));
        done = record->name;
    }
    return CLREC_OK;
}

static clrec_status rebuild_for_model(rebuild_state *self, clrec_error *error)
{
    clr_session *session = self->session;
    clr_damage_sink sink = {report_damage, self};
    clr_record_list records = {0};
    CLR_TRY(clr_store_list_records(session->store, self->name,
                                   &clr_pool_identity(session->pool)->model_key, &sink, &records,
                                   error));
    clrec_status status = clr_review_list(session->store, &records, error);
    if (status == CLREC_OK)
        status = store_objections(session->store, &records, error);
    if (status == CLREC_OK)
        status = add_renamed(self, &records, error);
    self->records_found += records.count;
    clr_spec *specs = clr_alloc(records.count, sizeof *specs);
    clr_build_request *requests = clr_alloc(records.count, sizeof *requests);
    size_t count = 0;
    for (size_t i = 0; i < records.count && status == CLREC_OK; i++) {
        const clr_record *record = &records.items[i];
        if (record->withdrawn) {
            clr_warn_of_withdrawal(session, record);
        } else if (clr_spec_from_record(session->store, record, &specs[i], error) != CLREC_OK) {
            clr_error_prefix(error, "'%s' must be tuned or built again from its spec",
                             record->name);
            report_damage(self, error);
        } else {
            bool ready = clr_record_is_ready(session, record), refused = false;
            if (ready)
                status = clr_try_stored_binaries(session, &specs[i], record, &refused, error);
            if (ready && !refused) {
                self->totals->up_to_date++;
                continue;
            }
            request_record(session, record, &specs[i], &requests[count]);
            requests[count++].binary_refused = refused;
        }
    }
    if (status == CLREC_OK)
        status = run_requests(session, requests, count, self->totals, error);
    else
        while (count)
            clr_build_request_clear(&requests[--count]);
    for (size_t i = 0; i < records.count; i++)
        clr_spec_clear(&specs[i]);
    free(specs);
    free(requests);
    clr_record_list_clear(&records);
    return status;
}

clrec_status clr_session_rebuild(clr_session *session, const char *name, clr_build_totals *totals,
                                 clrec_error *error)
{
    rebuild_state self = {.session = session, .name = name, .totals = totals};
    *totals = (clr_build_totals){0};
    for (size_t model = 0; model < clr_pool_model_count(session->pool); model++) {
        clr_session_choose_model(session, model);
        CLR_TRY(rebuild_for_model(&self, error));
    }
    if (self.records_found || totals->damaged)
        return CLREC_OK;
    return clr_fail(error, CLREC_NOT_FOUND,
                    "%s has no record%s%s for %s; 'clrecords list' shows what it has",
                    session->options.store_path, name ? " of " : "", name ? name : "",
                    clr_pool_identity(session->pool)->name);
}
