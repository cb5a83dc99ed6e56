#include "tuner/session/publish.h"

#include "records/base/clock.h"
#include "records/select/shape_range.h"
#include "records/store/selector_file.h"
#include "support/base/alloc.h"
#include "support/driver/native.h"
#include "tuner/session/conditions.h"
#include "tuner/session/serving.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAX_BEATEN = 32 };

clrec_status clr_publish_operation(clr_store *store, const clr_spec *spec, clr_digest *document,
                                   clrec_error *error)
{
    for (size_t i = 0; i < spec->op->blob_count; i++)
        CLR_TRY(clr_store_put_blob(store, spec->blobs[i].data, spec->blobs[i].size, error));
    return clr_store_put_op(store, spec->op, document, error);
}

static void warn_of_ptx(const clr_session *session, const clr_finalist *winner)
{
    char *warning = clr_must(clr_format(
        "no working cubin could be made (%s); the record holds PTX, which the "
        "driver compiles at each cold load",
        winner->binaries.why_no_cubin ? winner->binaries.why_no_cubin : "none came back"));
    clr_session_warn(session, warning);
    free(warning);
}

static clrec_status put_binaries(clr_session *session, const clr_finalist *winner,
                                 clr_record *record, clrec_error *error)
{
    json_t *notes = clr_must(json_pack("{sO*}", "launched", winner->binaries.launched));
    clrec_status status = CLREC_OK;
    for (size_t kind = 0; kind < CLR_COUNT(winner->binaries.of_kind) && status == CLREC_OK;
         kind++) {
        const clr_text *bytes = &winner->binaries.of_kind[kind];
        if (bytes->size)
            status = clr_store_put_binary(session->store, &winner->build_key, &record->identity,
                                          (clr_binary_kind)kind, bytes->data, bytes->size, notes,
                                          &record->binaries[record->binary_count++], error);
    }
    json_decref(notes);
    const clr_text *best = clr_binaries_best(&winner->binaries);
    if (!best)
        clr_session_warn(session,
                         "the driver gave no binary that works; the record will load from source");
    else if (clr_binary_is_ptx(best->data, best->size))
        warn_of_ptx(session, winner);
    return status;
}

/* Another driver's binaries of the same variant still serve the machines that have that driver. */
static void inherit_binaries(clr_session *session, const clr_record *old, clr_record *record)
{
    for (size_t i = 0; i < old->binary_count; i++) {
        const clr_binary *binary = &old->binaries[i];
        clr_text bytes = {0};
        if (record->binary_count < CLR_MAX_BINARIES &&
            clr_digest_equal(&old->build_key, &record->build_key) &&
            !clr_digest_equal(&binary->driver_key, &record->identity.driver_key) &&
            clr_store_get_binary(session->store, binary, &bytes, NULL, NULL) == CLREC_OK)
            record->binaries[record->binary_count++] = *binary;
        else
            clr_binary_cache_mark_unused(session, binary);
        clr_text_free(&bytes);
    }
}

/* What the check could not see, or NULL. */
static json_t *list_gaps(const clr_session *session, const clr_problem *problem)
{
    json_t *gaps = clr_must(json_array());
    json_array_extend(gaps, clr_pool_case_gaps(session->pool, problem->case_id));
    if (problem->variants_disagree) {
        json_t *gap = clr_must(json_pack(
            "{ssss}", "cause", "disagreement", "message",
            "the variants disagree, and the majority may be wrong; give the spec a reference"));
        clr_pool_warn_of_gap(session->pool, gap);
        json_array_append_new(gaps, gap);
    }
    if (json_array_size(gaps))
        return gaps;
    json_decref(gaps);
    return NULL;
}

/*
 * "beaten" lists the losers, so that a resumed search does not time them again. "anchor" is the
 * stored name of the reference variant.
 */
static json_t *make_notes(const clr_session *session, const clr_final_round *final,
                          const clr_finalist *winner)
{
    json_t *beaten = clr_must(json_array());
    for (size_t i = 0; i < final->count; i++)
        if (&final->finalists[i] != winner)
            json_array_append(beaten, final->finalists[i].params);
    const json_t *earlier = json_object_get(final->record.notes, "beaten");
    if (clr_digest_equal(&final->record.op_key, &final->problem->spec->op->key) &&
        clr_conditions_match(session, &final->record))
        for (size_t i = 0; i < json_array_size(earlier) && json_array_size(beaten) < MAX_BEATEN;
             i++)
            json_array_append(beaten, json_array_get(earlier, i));
    json_t *notes = clr_must(json_pack("{soso*sO*}", "beaten", beaten, "unchecked",
                                       list_gaps(session, final->problem), "anchor",
                                       final->problem->reference_variant));
    clr_conditions_note(session, notes);
    /* A selector's variant that wins again here still belongs to that selector. */
    if (clr_digest_equal(&final->record.op_key, &final->problem->spec->op->key) &&
        json_equal(final->record.params, winner->params) && clr_record_range(&final->record))
        json_object_set(notes, "range", json_object_get(final->record.notes, "range"));
    if (final->notes)
        json_object_update(notes, final->notes);
    json_object_del(notes, "resources"); /* a rebuild's are those of the earlier binary */
    if (json_object_size(winner->resources))
        json_object_set(notes, "resources", winner->resources);
    return notes;
}

static clrec_status describe(const clr_problem *problem, const clr_finalist *winner,
                             clr_record *record, clrec_error *error)
{
    const clr_op *op = problem->spec->op;
    clr_launch *launch = NULL;
    CLR_TRY(clr_problem_launch(problem, winner->params, &launch, error));
    record->steps = clr_must(clr_launch_steps_json(launch));
    clr_launch_destroy(launch);
    CLR_TRY(clr_problem_amounts(problem, &record->flops, &record->bytes, error));
    clr_estimate estimate = clr_samples_estimate(&winner->samples);
    snprintf(record->name, sizeof record->name, "%s", op->name);
    snprintf(record->checked_against, sizeof record->checked_against, "%s",
             clr_problem_checked_against(problem));
    record->op_key = op->key;
    record->build_key = winner->build_key;
    record->shape = json_incref(problem->env->shape);
    record->hw = json_incref(problem->env->hw);
    record->params = json_incref(winner->params);
    record->checks = json_incref(winner->checks);
    record->passed = json_incref(winner->passed);
    record->time_ns = llround(estimate.median);
    record->spread_ns = llround(estimate.spread);
    return CLREC_OK;
}

/* NULL if the right outputs are not known. A failure only warns, since the record serves anyway. */
static json_t *take_sample(clr_session *session, const clr_problem *problem, const json_t *params)
{
    if (strcmp(clr_problem_checked_against(problem), "nothing") == 0)
        return NULL;
    clr_job *job = clr_job_create("sample", NULL);
    job->for_finals_worker = true;
    clr_job_add_item(job, problem->case_id, params);
    clr_job_flag(job, "untimed", true);
    json_t *sample = NULL;
    clrec_error error;
    if (clr_pool_run(session->pool, job, &error) == CLREC_OK && job->result_count)
        sample = json_object_get(job->results[0].head, "sample");
    sample = json_is_object(sample) ? json_incref(sample) : NULL;
    if (!sample)
        clr_session_warn(
            session,
            "no worker could take a sample of the right outputs, so the record has no self-test");
    clr_job_destroy(job);
    return sample;
}

/* A shape has one record, so a selector loses the variant that it kept at this one. */
static void warn_of_lost_variant(clr_session *session, const clr_record *old,
                                 const clr_record *record)
{
    const json_t *range = clr_record_range(old);
    if (!range || json_equal(range, clr_record_range(record)))
        return;
    clr_text text = {0};
    clr_text_add(&text, "this replaces a record of the selector for ");
    clr_range_describe(&text, range);
    clr_text_add(&text, "; repeat that tuning to make it whole again");
    clr_session_warn(session, clr_text_string(&text));
    clr_text_free(&text);
}

clrec_status clr_publish(clr_session *session, clr_final_round *final, const clr_finalist *winner,
                         clrec_error *error)
{
    const clr_record *old = &final->record;
    clr_record record = {.identity = *clr_pool_identity(session->pool),
                         .first_tuned_ns =
                             old->first_tuned_ns ? old->first_tuned_ns : clr_wall_ns(),
                         .notes = make_notes(session, final, winner),
                         .sample = take_sample(session, final->problem, winner->params)};
    clrec_status status = describe(final->problem, winner, &record, error);
    if (status == CLREC_OK)
        status =
            clr_publish_operation(session->store, final->problem->spec, &record.document, error);
    if (status == CLREC_OK)
        status = clr_bind_record(session, final, &record, error);
    if (status == CLREC_OK)
        status = put_binaries(session, winner, &record, error);
    if (status == CLREC_OK) {
        inherit_binaries(session, old, &record);
        warn_of_lost_variant(session, old, &record);
        status = clr_store_put_record(session->store, &record, error);
    }
    clr_record_clear(&final->record);
    final->record = record;
    return status;
}
