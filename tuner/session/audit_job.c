/* The audit job: audits the records that a store already has, and notes the verdicts in them. */
#include "manage/review/refutations.h"
#include "manage/review/review.h"
#include "support/base/alloc.h"
#include "tuner/session/audit.h"
#include "tuner/session/finalist_check.h"
#include "tuner/session/stored_spec.h"

#include <stdlib.h>
#include <string.h>

/* One record's audit. It must last as long as the pool has its case. */
typedef struct record_audit {
    clr_spec spec;
    clr_problem problem;
    clr_finalist finalist;
    clrec_error failure; /* why there is no verdict */
} record_audit;

static clrec_status prepare(clr_session *session, const clr_record *record, record_audit *self,
                            clrec_error *error)
{
    CLR_TRY(clr_spec_from_record(session->store, record, &self->spec, error));
    CLR_TRY(clr_problem_init(&self->problem, &self->spec, record->shape, record->hw, error));
    /* "anchor" is the stored name of the reference variant. */
    self->problem.reference_variant = json_incref(json_object_get(record->notes, "anchor"));
    CLR_TRY(clr_problem_register(&self->problem, session->pool, NULL, error));
    CLR_TRY(clr_finalist_init(&self->finalist, &self->problem, record->params, error));
    clr_finalist_fetch(session, &self->finalist);
    return CLREC_OK;
}

/* A tuner may have replaced the record meanwhile, so it is read again under the lock. */
static clrec_status note_checks(clr_store *store, const clr_record *audited,
                                const clr_finalist *finalist, clrec_error *error)
{
    int lock;
    CLR_TRY(clr_store_lock(store, audited->name, &lock, error));
    clr_record record = {0};
    clrec_status status = clr_store_get_record(store, audited->name, &audited->identity.model_key,
                                               audited->shape, &record, error);
    if (status == CLREC_OK && clr_digest_equal(&record.document, &audited->document) &&
        json_equal(record.params, audited->params)) {
        json_decref(record.checks);
        record.checks = json_incref(finalist->checks);
        if (finalist->passed) {
            json_decref(record.passed);
            record.passed = json_incref(finalist->passed);
        }
        status = clr_store_put_record(store, &record, error);
    }
    clr_record_clear(&record);
    clr_store_unlock(lock);
    return status;
}

static clrec_status take_verdict(clr_session *session, const clr_record *record, record_audit *self,
                                 clrec_error *error)
{
    const clr_finalist *finalist = &self->finalist;
    if (finalist->outcome == CLR_TRIAL_OK)
        return note_checks(session->store, record, finalist, error);
    /* A record that does not build or launch here gives an application an error, not a result. */
    if (clr_fault_of(finalist->cause) != CLR_FAULT_VARIANT ||
        finalist->outcome == CLR_TRIAL_BUILD_FAILED || finalist->outcome == CLR_TRIAL_REJECTED ||
        finalist->cause == CLR_CAUSE_LAUNCH_REFUSED || finalist->cause == CLR_CAUSE_TIME_LIMIT) {
        clr_error_set(&self->failure, CLREC_FAILED, "%s: %s", clr_outcome_name(finalist->outcome),
                      finalist->message);
        return CLREC_OK;
    }
    return clr_refute(session->store, self->spec.op,
                      &(clr_trial){.identity = clr_pool_identity(session->pool),
                                   .shape = record->shape,
                                   .params = record->params,
                                   .outcome = finalist->outcome,
                                   .cause = finalist->cause,
                                   .message = finalist->message},
                      error);
}

static clrec_status audit_record(clr_session *session, const clr_record *record, record_audit *self,
                                 clrec_error *error)
{
    if (record->withdrawn || prepare(session, record, self, &self->failure) != CLREC_OK)
        return CLREC_OK;
    clrec_status status = clr_finalist_check(session, &self->finalist, error);
    /* A spec that is at fault stops no other record's audit. */
    if (status == CLREC_BAD_INPUT) {
        self->failure = *error;
        return CLREC_OK;
    }
    CLR_TRY(status);
    if (self->finalist.outcome == CLR_TRIAL_OK)
        CLR_TRY(clr_finalist_audit(session, &self->finalist, error));
    return take_verdict(session, record, self, error);
}

static void emit_verdict(clr_session *session, const clr_record *audited,
                         const clrec_error *failure)
{
    clr_record now = {0};
    bool is_there =
        clr_store_get_record(session->store, audited->name, &audited->identity.model_key,
                             audited->shape, &now, NULL) == CLREC_OK;
    const clr_record *record = is_there ? &now : audited;
    const json_t *refutation = json_array_get(record->refuted, 0);
    const char *verdict = record->withdrawn             ? "withdrawn"
                          : failure->status != CLREC_OK ? "not_audited"
                          : refutation                  ? "restricted"
                                                        : "passed";
    const char *why = record->withdrawn             ? json_string_value(record->withdrawn)
                      : failure->status != CLREC_OK ? failure->message
                                                    : clr_json_string(refutation, "message", NULL);
    clr_session_emit_result(
        session, clr_must(json_pack("{ss ss sO sO ss sO? so}", "name", record->name, "device",
                                    record->identity.name, "shape", record->shape, "params",
                                    record->params, "verdict", verdict, "checks", record->checks,
                                    "why", clr_json_text(why))));
    clr_record_clear(&now);
}

/* The records are those of one name and model. */
static clrec_status audit_name(clr_session *session, const clr_record *records, size_t count,
                               clrec_error *error)
{
    record_audit *audits = clr_alloc(count, sizeof *audits);
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < count && status == CLREC_OK; i++)
        status = audit_record(session, &records[i], &audits[i], error);
    /* What was found before a failure still has to reach the records. */
    clrec_status reviewed =
        clr_review(session->store, records->name, NULL, status == CLREC_OK ? error : NULL);
    status = status == CLREC_OK ? reviewed : status;
    for (size_t i = 0; i < count; i++) {
        if (status == CLREC_OK)
            emit_verdict(session, &records[i], &audits[i].failure);
        clr_finalist_clear(&audits[i].finalist);
        clr_problem_clear(&audits[i].problem);
        clr_spec_clear(&audits[i].spec);
    }
    free(audits);
    return status;
}

static void report_damage(void *session, const clrec_error *damage)
{
    clr_session_emit(session,
                     &(clr_session_event){.kind = CLR_SESSION_DAMAGE, .message = damage->message});
}

static clrec_status audit_model(clr_session *session, clrec_error *error)
{
    clr_damage_sink sink = {report_damage, session};
    clr_record_list records = {0};
    CLR_TRY(clr_store_list_records(session->store, NULL,
                                   &clr_pool_identity(session->pool)->model_key, &sink, &records,
                                   error));
    clrec_status status = clr_review_list(session->store, &records, error);
    for (size_t first = 0, count; first < records.count && status == CLREC_OK; first += count) {
        count = clr_record_list_run(&records, first);
        status = audit_name(session, &records.items[first], count, error);
    }
    clr_record_list_clear(&records);
    return status;
}

clrec_status clr_session_audit(clr_session *session, clrec_error *error)
{
    for (size_t model = 0; model < clr_pool_model_count(session->pool); model++) {
        clr_session_choose_model(session, model);
        CLR_TRY(audit_model(session, error));
    }
    return CLREC_OK;
}
