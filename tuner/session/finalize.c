#include "tuner/session/finalize.h"

#include "records/load/serving.h"
#include "support/base/alloc.h"
#include "tuner/session/audit.h"
#include "tuner/session/conditions.h"
#include "tuner/session/finalist_check.h"
#include "tuner/session/publish.h"
#include "tuner/session/serving.h"

#include <math.h>

static const double CLEARLY_FASTER = 1.1, MIN_DIFFERENCE = 0.002, MIN_GAIN_TO_REPLACE = 1.01;

clrec_status clr_read_record(clr_session *session, const clr_problem *problem, clr_record *record,
                             bool *found, clrec_error *error)
{
    clrec_error cause;
    *record = (clr_record){0};
    clrec_status status = clr_store_get_record(session->store, problem->spec->op->name,
                                               &clr_pool_identity(session->pool)->model_key,
                                               problem->env->shape, record, &cause);
    *found = status == CLREC_OK;
    if (status == CLREC_OK || status == CLREC_NOT_FOUND || status == CLREC_DAMAGED)
        return CLREC_OK;
    return clr_fail(error, status, "%s", cause.message);
}

bool clr_record_is_ready(clr_session *session, const clr_record *record)
{
    bool has_ours = false;
    bool intact = true;
    for (size_t i = 0; i < record->binary_count; i++) {
        const clr_binary *binary = &record->binaries[i];
        clr_text bytes = {0};
        bool ours =
            clr_digest_equal(&binary->driver_key, &clr_pool_identity(session->pool)->driver_key);
        /* Reading a binary's notes verifies their file. Only this driver's can be made again. */
        json_t *notes = NULL;
        intact &= clr_store_get_binary(session->store, binary, &bytes, ours ? &notes : NULL,
                                       NULL) == CLREC_OK;
        has_ours |= ours;
        json_decref(notes);
        clr_text_free(&bytes);
    }
    return has_ours && intact;
}

/* A record counts as the incumbent if it has the same source and its variant is still valid. */
static bool is_still_valid(clr_session *session, const clr_problem *problem,
                           const clr_record *record)
{
    clr_launch *launch = NULL;
    bool stands =
        clr_digest_equal(&record->op_key, &problem->spec->op->key) &&
        clr_problem_valid_launch(problem, record->params, session->hw, &launch, NULL) == CLREC_OK &&
        clr_may_serve(NULL, NULL, problem->env, NULL, NULL) == CLREC_OK &&
        !clr_run_is_too_long(session, (double)record->time_ns, launch->step_count);
    clr_launch_destroy(launch);
    return stands;
}

/*
 * Whether a resumed finalist has already lost to the record. The record lists some losers. The
 * others show by their binary having been swept, which a run that was killed did not get to do.
 */
static bool has_lost_before(clr_session *session, clr_finalist *finalist, const clr_record *record)
{
    if (!finalist->resumed || json_equal(finalist->params, record->params) ||
        !clr_conditions_match(session, record))
        return false;
    const json_t *beaten = json_object_get(record->notes, "beaten");
    for (size_t i = 0; i < json_array_size(beaten); i++)
        if (json_equal(json_array_get(beaten, i), finalist->params))
            return true;
    clr_finalist_fetch(session, finalist);
    return !clr_binaries_best(&finalist->binaries) &&
           finalist->search_ns * CLEARLY_FASTER > (double)record->time_ns;
}

/* Puts the incumbent last, and drops the finalists that have already lost to it. */
static clrec_status add_incumbent(clr_session *session, clr_final_round *final, clrec_error *error)
{
    const clr_record *record = &final->record;
    clr_finalist incumbent = {0};
    size_t count = 0;
    for (size_t i = 0; i < final->count; i++) {
        clr_finalist *finalist = &final->finalists[i];
        if (json_equal(finalist->params, record->params))
            incumbent = *finalist;
        else if (has_lost_before(session, finalist, record))
            clr_finalist_clear(finalist);
        else
            final->finalists[count++] = *finalist;
    }
    final->count = count;
    if (!incumbent.params) {
        CLR_TRY(clr_finalist_init(&incumbent, final->problem, record->params, error));
        incumbent.resumed = true;
    }
    final->finalists[final->count++] = incumbent;
    return CLREC_OK;
}

static double median_ns(const clr_finalist *finalist)
{
    return clr_samples_estimate(&finalist->samples).median;
}

static bool ties(const clr_finalist *a, const clr_finalist *b)
{
    clr_estimate ratio = clr_samples_ratio(&a->samples, &b->samples);
    return fabs(ratio.median - 1) <= fmax(ratio.error, MIN_DIFFERENCE);
}

static clr_finalist *pick_winner(clr_final_round *final, bool has_incumbent)
{
    clr_finalist *winner = NULL;
    for (size_t i = 0; i < final->count; i++) {
        clr_finalist *finalist = &final->finalists[i];
        if (finalist->outcome != CLR_TRIAL_OK)
            continue;
        bool keeps_place = has_incumbent && i + 1 == final->count && winner &&
                           ties(finalist, winner) &&
                           median_ns(finalist) < MIN_GAIN_TO_REPLACE * median_ns(winner);
        if (!winner || keeps_place || median_ns(finalist) < median_ns(winner))
            winner = finalist;
    }
    final->tied = 0;
    for (size_t i = 0; winner && i < final->count; i++) {
        const clr_finalist *other = &final->finalists[i];
        final->tied += other != winner && other->outcome == CLR_TRIAL_OK && ties(other, winner);
    }
    return winner;
}

/* PoCL's binary has code only for the launches that were made before it was read. */
static clrec_status complete_binaries(clr_session *session, clr_finalist *winner,
                                      clrec_error *error)
{
    if (clr_binaries_best(&winner->binaries) &&
        !clr_binaries_cover(&winner->binaries, winner->code_keys)) {
        CLR_TRY(clr_finalist_rebuild(session, winner, error));
        CLR_TRY(clr_finalist_check(session, winner, error));
    }
    return winner->outcome == CLR_TRIAL_OK ? clr_finalist_check_fallback(session, winner, error)
                                           : CLREC_OK;
}

static clrec_status run_final_round(clr_session *session, clr_final_round *final,
                                    bool has_incumbent, clr_finalist **winner, clrec_error *error)
{
    clr_pool_start_finals_worker(session->pool);
    CLR_TRY(clr_finalists_ensure_binaries(session, final->finalists, final->count, error));
    for (size_t i = 0; i < final->count; i++) {
        clr_binary_cache_mark_all_unused(session, &final->finalists[i].build_key);
        if (final->finalists[i].outcome == CLR_TRIAL_OK)
            CLR_TRY(clr_finalist_check(session, &final->finalists[i], error));
    }
    if (!final->problem->spec->not_runnable)
        CLR_TRY(clr_finalists_time(session, final->finalists, final->count, error));
    for (size_t i = 0; i < final->count; i++)
        clr_finalist_hold_to_limit(session, &final->finalists[i]);
    while ((*winner = pick_winner(final, has_incumbent))) {
        CLR_TRY(complete_binaries(session, *winner, error));
        if ((*winner)->outcome == CLR_TRIAL_OK)
            CLR_TRY(clr_finalist_audit(session, *winner, error));
        if ((*winner)->outcome == CLR_TRIAL_OK)
            break;
    }
    return CLREC_OK;
}

static clrec_status is_unchanged(clr_session *session, const clr_final_round *final,
                                 bool *unchanged, clrec_error *error)
{
    const clr_record *record = &final->record;
    clr_digest document;
    CLR_TRY(clr_publish_operation(session->store, final->problem->spec, &document, error));
    /* A record without `checks` is from before there were audits. */
    *unchanged = final->count == 1 && !final->force && record->checks &&
                 clr_digest_equal(&document, &record->document) &&
                 clr_conditions_match(session, record) && clr_record_is_ready(session, record);
    return CLREC_OK;
}

clrec_status clr_finalize(clr_session *session, clr_final_round *final, clrec_error *error)
{
    bool found, record_refuted;
    CLR_TRY(clr_read_record(session, final->problem, &final->record, &found, error));
    CLR_TRY(clr_bar_refuted(session, final, &record_refuted, error));
    bool has_incumbent =
        found && !record_refuted && is_still_valid(session, final->problem, &final->record);
    if (has_incumbent) {
        CLR_TRY(add_incumbent(session, final, error));
        CLR_TRY(is_unchanged(session, final, &final->has_record, error));
    }
    if (final->has_record || !final->count)
        return CLREC_OK;
    clr_finalist *winner = NULL;
    CLR_TRY(run_final_round(session, final, has_incumbent, &winner, error));
    if (!winner)
        return CLREC_OK;
    CLR_TRY(clr_publish(session, final, winner, error));
    final->has_record = true;
    return CLREC_OK;
}
