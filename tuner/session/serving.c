#include "tuner/session/serving.h"

#include "manage/review/refutations.h"
#include "manage/review/review.h"
#include "records/base/json.h"
#include "records/load/serving.h"
#include "support/base/alloc.h"
#include "tuner/audit/simulator.h"

#include <stdlib.h>
#include <string.h>

/* The old record may know of refutations whose journals are not in this store. */
static void want(clr_findings *findings, const clr_final_round *final, const json_t *params)
{
    bool on_record = json_equal(params, final->record.params);
    clr_findings_want(findings, final->problem->spec->op, params,
                      on_record ? final->record.refuted : NULL);
}

static bool is_here(const clr_session *session, const clr_final_round *final,
                    const json_t *refutation)
{
    return clr_refutation_is_on(refutation, &clr_pool_identity(session->pool)->model_key) &&
           clr_refutation_covers(refutation, final->problem->env->shape);
}

/* Only Oclgrind can take back what it found. A machine that lacks it has learnt nothing new. */
static bool passes_simulation(const clr_session *session, const clr_finalist *finalist,
                              const json_t *shape)
{
    const clr_problem *problem = finalist->problem;
    clr_limits limits = clr_limits_from_hw(session->hw);
    clr_simulator *simulator =
        clr_simulator_open(problem->env, finalist->params, problem->spec->blobs, &limits);
    if (!simulator)
        return false;
    int64_t cpu_ns = 0;
    clr_simulator_report report = clr_simulator_run(simulator, shape, &cpu_ns);
    clr_simulator_close(simulator);
    return !report.gave_up && !report.findings;
}

static bool deserves_another_try(const clr_session *session, const clr_finalist *finalist,
                                 const json_t *refutation)
{
    if (clr_json_flag(refutation, "simulated"))
        return passes_simulation(session, finalist, json_object_get(refutation, "shape"));
    return clr_refutation_may_have_lapsed(refutation, &finalist->problem->spec->op->key,
                                          &clr_pool_identity(session->pool)->driver_key);
}

static void bar_if_refuted(const clr_session *session, const clr_final_round *final,
                           const json_t *refuted, clr_finalist *finalist)
{
    for (size_t i = 0; i < json_array_size(refuted) && finalist->outcome == CLR_TRIAL_OK; i++) {
        const json_t *refutation = json_array_get(refuted, i);
        if (!is_here(session, final, refutation) ||
            deserves_another_try(session, finalist, refutation))
            continue;
        finalist->outcome = CLR_TRIAL_WRONG_RESULT;
        finalist->cause = CLR_CAUSE_WRONG_VALUES;
        free(finalist->message);
        finalist->message = clr_must(strdup(clr_json_string(refutation, "message", "")));
    }
}

static bool any_is_here(const clr_session *session, const clr_final_round *final,
                        const json_t *refuted)
{
    for (size_t i = 0; i < json_array_size(refuted); i++)
        if (is_here(session, final, json_array_get(refuted, i)))
            return true;
    return false;
}

clrec_status clr_bar_refuted(clr_session *session, clr_final_round *final, bool *record_refuted,
                             clrec_error *error)
{
    const clr_op *op = final->problem->spec->op;
    const clr_identity *identity = clr_pool_identity(session->pool);
    clr_findings findings = {0};
    want(&findings, final, final->record.params);
    for (size_t i = 0; i < final->count; i++)
        want(&findings, final, final->finalists[i].params);
    clrec_status status = clr_findings_read(&findings, session->store, op->name, error);
    json_t *refuted = clr_findings_against(&findings, op, final->record.params, identity);
    *record_refuted =
        any_is_here(session, final, refuted) || any_is_here(session, final, final->record.refuted);
    json_decref(refuted);
    for (size_t i = 0; !session->retry_failed && i < final->count; i++) {
        refuted = clr_findings_against(&findings, op, final->finalists[i].params, identity);
        bar_if_refuted(session, final, refuted, &final->finalists[i]);
        json_decref(refuted);
    }
    clr_findings_clear(&findings);
    return status;
}

clrec_status clr_bind_record(clr_session *session, const clr_final_round *final, clr_record *record,
                             clrec_error *error)
{
    const clr_op *op = final->problem->spec->op;
    clr_findings findings = {0};
    want(&findings, final, record->params);
    clrec_status status = clr_findings_read(&findings, session->store, op->name, error);
    record->refuted = clr_findings_against(&findings, op, record->params, &record->identity);
    clr_findings_clear(&findings);
    CLR_TRY(status);
    size_t known = json_array_size(record->refuted);
    for (size_t i = known; i-- > 0;)
        if (is_here(session, final, json_array_get(record->refuted, i)))
            json_array_remove(record->refuted, i);
    if (json_array_size(record->refuted) < known)
        CLR_TRY(clr_overrule(session->store, op,
                             &(clr_trial){.identity = &record->identity,
                                          .shape = record->shape,
                                          .params = record->params,
                                          .time_ns = record->time_ns,
                                          .spread_ns = record->spread_ns},
                             error));
    /* A rebuild keeps the record's spec, and so stays under any later one. */
    if (clr_digest_equal(&final->record.document, &record->document))
        record->newest_spec = json_incref(final->record.newest_spec);
    return clr_review_conclude(record, op, error);
}

void clr_warn_of_withdrawal(void *session, const clr_record *record)
{
    char *message = clr_describe_withdrawal(record);
    clr_session_warn(session, message);
    free(message);
}

clrec_status clr_session_review(clr_session *session, const clr_problem *problem, bool is_newest,
                                clrec_error *error)
{
    const clr_review_options options = {.spec = is_newest ? problem->env : NULL,
                                        .identity = clr_pool_identity(session->pool),
                                        .withdrawn = clr_warn_of_withdrawal,
                                        .context = session};
    return clr_review(session->store, problem->spec->op->name, &options, error);
}
