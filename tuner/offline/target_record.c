#include "tuner/offline/target_record.h"

#include "manage/review/refutations.h"
#include "manage/review/review.h"
#include "support/base/alloc.h"
#include "tuner/offline/sample.h"
#include "tuner/session/stored_spec.h"
#include "tuner/session/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void forget_variant(clr_target_record *self)
{
    clr_launch_destroy(self->launch);
    self->launch = NULL;
    clr_problem_clear(&self->problem);
    clr_spec_clear(&self->spec);
    self->spec = (clr_spec){0};
}

void clr_target_record_clear(clr_target_record *self)
{
    forget_variant(self);
    for (size_t i = 0; i < self->donor_count; i++)
        clr_text_free(&self->donors[i].ptx);
    free(self->donors);
}

/* Nobody is going to check this variant, so one that was ever found wrong is not taken. */
static clrec_status check_not_refuted(const clr_target_record *self, const json_t *params,
                                      clrec_error *error)
{
    const clr_op *op = self->spec.op;
    const json_t *known = self->borrowed ? self->donor->record->refuted : NULL;
    clr_identity identity = clr_target_identity(&self->builder->target);
    clr_findings findings = {0};
    clr_findings_want(&findings, op, params, known);
    clrec_status status = clr_findings_read(&findings, self->store, op->name, error);
    json_t *against = clr_findings_against(&findings, op, params, &identity);
    const json_t *first = json_array_get(against ? against : known, 0);
    if (status == CLREC_OK && first)
        status = clr_fail(error, CLREC_NOT_FOUND, "the variant was found wrong (%s)",
                          clr_json_string(first, "message", ""));
    json_decref(against);
    clr_findings_clear(&findings);
    return status;
}

static clrec_status choose_variant(clr_target_record *self, const json_t *hw, clrec_error *error)
{
    const clr_record *record = self->donor->record;
    CLR_TRY(clr_spec_from_record(self->store, record, &self->spec, error));
    CLR_TRY(clr_problem_init(&self->problem, &self->spec, record->shape, hw, error));
    json_t *first = NULL;
    if (!self->borrowed)
        CLR_TRY(clr_sample_variants(&self->problem, hw, NULL, 1, 0, &first, error));
    const json_t *params = first ? json_array_get(first, 0) : record->params;
    clrec_status status =
        clr_problem_valid_launch(&self->problem, params, hw, &self->launch, error);
    if (status == CLREC_OK)
        status = check_not_refuted(self, params, error);
    json_decref(first);
    return status;
}

/* Each donor has two tries: its PTX, which NVIDIA's own compiler made, and then its source. */
bool clr_target_record_next(clr_target_record *self, clr_build_task *task)
{
    while (self->tries <= 2 * self->donor_count) {
        size_t place = self->tries / 2;
        self->borrowed = place < self->donor_count;
        self->donor = &self->donors[self->borrowed ? place : 0];
        bool from_ptx = self->tries++ % 2 == 0 && self->borrowed;
        if (from_ptx && !self->donor->ptx.size)
            continue;
        forget_variant(self);
        json_t *hw = clr_donor_hw(self->donor, &self->builder->target);
        clrec_error why;
        clrec_status status = choose_variant(self, hw, &why);
        json_decref(hw);
        if (status != CLREC_OK && self->failure.status == CLREC_OK)
            self->failure = why;
        if (status != CLREC_OK || (from_ptx && !clr_digest_equal(&self->launch->build_key,
                                                                 &self->donor->record->build_key)))
            continue;
        *task = clr_build_task_of(self->builder, self->launch);
        if (from_ptx) {
            task->unit.compiler = CLR_PTXAS_COMPILER;
            clr_text_free(&task->unit.source);
            clr_text_add(&task->unit.source, self->donor->ptx.data);
        }
        return true;
    }
    return false;
}

bool clr_target_record_reuse(const clr_target_record *self, const json_t *version,
                             clr_build_task *task)
{
    clr_identity identity = clr_target_identity(&self->builder->target);
    clr_digest key = clr_binary_key(&self->launch->build_key, &identity);
    clr_binary found[CLR_MAX_BINARIES];
    size_t count = 0;
    if (clr_store_find_binaries(self->store, &key, found, &count, NULL) != CLREC_OK)
        return false;
    for (size_t i = 0; i < count && !task->built; i++) {
        json_t *notes = NULL;
        clr_text_free(&task->binary);
        task->built =
            clr_store_get_binary(self->store, &found[i], &task->binary, &notes, NULL) == CLREC_OK &&
            json_equal(json_object_get(notes, "compiler"), version);
        if (task->built)
            task->resources = json_incref(json_object_get(notes, "resources"));
        json_decref(notes);
    }
    if (!task->built)
        clr_text_free(&task->binary);
    return task->built;
}

static json_t *describe_origin(const clr_target_record *self)
{
    const clr_identity *identity = &self->donor->record->identity;
    if (!self->borrowed)
        return json_string("the spec's first choice, since no record's variant suits this target");
    return json_sprintf("%s (%u compute units), %s", identity->name, identity->compute_units,
                        self->donor->distance ? "the most similar device"
                                              : "which has this architecture");
}

static clrec_status describe(const clr_target_record *self, const clr_build_task *task,
                             json_t *version, clr_record *record, clrec_error *error)
{
    const clr_record *donor = self->donor->record;
    *record = (clr_record){
        .document = donor->document,
        .op_key = donor->op_key,
        .build_key = self->launch->build_key,
        .identity = clr_target_identity(&self->builder->target),
        .shape = json_incref(donor->shape),
        .params = clr_must(clr_env_params_json(self->problem.env)),
        .hw = json_incref(self->problem.env->hw),
        .steps = clr_must(clr_launch_steps_json(self->launch)),
        .checked_against = "unverified",
        .first_tuned_ns = donor->first_tuned_ns,
        .spec_since_ns = donor->spec_since_ns,
        .sample = json_incref(donor->sample),
        .newest_spec = json_incref(donor->newest_spec),
        /* "anchor" is the reference variant, which need not be valid on another kind of device. */
        .notes = clr_must(json_pack(
            "{so sO sO* sO* sO*}", "parameters_from", describe_origin(self), "compiler", version,
            "resources", task->resources, "module", json_object_get(donor->notes, "module"),
            "anchor", self->donor->distance ? NULL : json_object_get(donor->notes, "anchor")))};
    snprintf(record->name, sizeof record->name, "%s", donor->name);
    CLR_TRY(clr_problem_amounts(&self->problem, &record->flops, &record->bytes, error));
    return clr_review_conclude(record, self->spec.op, error);
}

/* Runs have verified the old record's other binaries, which stay if the bytes are the same. */
static bool keep_verified(const clr_record *old, clr_record *record)
{
    const clr_binary *built = &record->binaries[0];
    bool same = false;
    for (const clr_binary *binary = old->binaries; binary < old->binaries + old->binary_count;
         binary++) {
        if (!clr_digest_equal(&old->build_key, &record->build_key) ||
            !clr_digest_equal(&binary->sha256, &built->sha256))
            continue;
        if (clr_digest_equal(&binary->key, &built->key))
            same = true;
        else if (record->binary_count < CLR_MAX_BINARIES)
            record->binaries[record->binary_count++] = *binary;
    }
    return same;
}

static clrec_status store(const clr_target_record *self, const clr_build_task *task,
                          clr_record *record, bool *changed, clrec_error *error)
{
    json_t *notes =
        clr_must(json_pack("{sOsO*}", "compiler", json_object_get(record->notes, "compiler"),
                           "resources", task->resources));
    clrec_status status = clr_store_put_binary(
        self->store, &record->build_key, &record->identity, CLR_BINARY_NATIVE, task->binary.data,
        task->binary.size, notes, &record->binaries[record->binary_count++], error);
    json_decref(notes);
    CLR_TRY(status);
    clr_record old = {0};
    status = clr_store_get_record(self->store, record->name, &record->identity.model_key,
                                  record->shape, &old, error);
    if (status == CLREC_NEWER_FORMAT)
        return status;
    *changed = !keep_verified(&old, record) || !json_equal(old.params, record->params) ||
               !clr_digest_equal(&old.document, &record->document);
    status = *changed ? clr_store_put_record(self->store, record, error) : CLREC_OK;
    for (size_t i = 0; *changed && status == CLREC_OK && i < old.binary_count; i++)
        status = clr_store_drop_binary(self->store, record->name, &old.binaries[i], error);
    clr_record_clear(&old);
    return status;
}

static json_t *result_of(const clr_target_record *self, const clr_record *made)
{
    const clr_record *donor = self->donors[0].record;
    const json_t *notes = made ? made->notes : NULL;
    return clr_must(json_pack(
        "{ss ss sO sO? sO? sO? so? so}", "name", donor->name, "device", self->builder->target.name,
        "shape", donor->shape, "params", made ? made->params : NULL, "parameters_from",
        json_object_get(notes, "parameters_from"), "compiler", json_object_get(notes, "compiler"),
        "best", made ? clr_best_json(self->store, made) : NULL, "error",
        clr_json_text(made ? NULL : self->failure.message)));
}

json_t *clr_target_record_failure(const clr_target_record *self)
{
    return result_of(self, NULL);
}

clrec_status clr_target_record_publish(const clr_target_record *self, const clr_build_task *task,
                                       json_t *version, json_t **result, clrec_error *error)
{
    clr_record record;
    int lock = -1;
    bool changed = false;
    clrec_status status = describe(self, task, version, &record, error);
    if (status == CLREC_OK)
        status = clr_store_lock(self->store, record.name, &lock, error);
    if (status == CLREC_OK)
        status = store(self, task, &record, &changed, error);
    clr_store_unlock(lock);
    *result = status == CLREC_OK && changed ? result_of(self, &record) : NULL;
    clr_record_clear(&record);
    return status;
}
