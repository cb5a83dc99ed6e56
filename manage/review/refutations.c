#include "manage/review/refutations.h"

#include "manage/journal/journal.h"
#include "manage/review/kernel_key.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/device/same_card.h"
#include "records/load/serving.h"
#include "records/store/layout.h"
#include "support/base/alloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REASON_BYTES = 240 };

static clrec_status append(clr_store *store, const clr_op *op, clr_trial *trial, clrec_error *error)
{
    trial->op_key = op->key;
    trial->kernel_key = clr_kernel_key(op);
    trial->ended_ns = clr_wall_ns();
    clr_journal *journal = NULL;
    CLR_TRY(clr_journal_open(store, op->name, &journal, error));
    clrec_status status = clr_journal_append(journal, trial, error);
    clr_journal_close(journal);
    return status;
}

clrec_status clr_refute(clr_store *store, const clr_op *op, const clr_trial *trial,
                        clrec_error *error)
{
    clr_trial line = *trial;
    if (line.outcome == CLR_TRIAL_OK)
        line.outcome = CLR_TRIAL_WRONG_RESULT;
    if (line.cause == CLR_CAUSE_NONE)
        line.cause = clr_usual_cause(line.outcome);
    return append(store, op, &line, error);
}

clrec_status clr_overrule(clr_store *store, const clr_op *op, const clr_trial *trial,
                          clrec_error *error)
{
    clr_trial line = *trial;
    line.overrules = line.every_shape = true;
    return append(store, op, &line, error);
}

static json_t *variant_of(const clr_findings *findings, const json_t *params)
{
    return json_object_get(findings->variants, clr_digest_of_json("variant", params).hex);
}

/* Its key sorts by time, and is the same for two copies of one refutation. */
static void add_refutation(json_t *variant, json_t *refutation)
{
    char key[96];
    snprintf(key, sizeof key, "%020" PRId64 " %s", clr_json_int(refutation, "ended_ns", 0),
             clr_digest_of_json("refutation", refutation).hex);
    clr_must(json_object_set(json_object_get(variant, "refuted"), key, refutation) ? NULL : key);
}

void clr_findings_want(clr_findings *findings, const clr_op *op, const json_t *params,
                       const json_t *refuted)
{
    if (!findings->variants) {
        findings->variants = clr_must(json_object());
        findings->kernel_keys = clr_must(json_object());
    }
    if (!clr_findings_kernel_key(findings, op))
        json_object_set_new(findings->kernel_keys, op->key.hex,
                            clr_must(json_string(clr_kernel_key(op).hex)));
    json_t *variant = variant_of(findings, params);
    if (!variant) {
        variant = clr_must(json_pack("{s{} s[]}", "refuted", "passes"));
        json_object_set_new(findings->variants, clr_digest_of_json("variant", params).hex, variant);
    }
    for (size_t i = 0; i < json_array_size(refuted); i++)
        add_refutation(variant, json_array_get(refuted, i));
}

const char *clr_findings_kernel_key(const clr_findings *findings, const clr_op *op)
{
    return clr_json_string(findings->kernel_keys, op->key.hex, NULL);
}

static const clr_identity *model_named(const clr_findings *findings, const char *model_key)
{
    for (size_t i = 0; i < findings->model_count; i++)
        if (strcmp(findings->models[i].model_key.hex, model_key) == 0)
            return &findings->models[i];
    return NULL;
}

void clr_findings_note_model(clr_findings *findings, const clr_identity *identity)
{
    if (model_named(findings, identity->model_key.hex))
        return;
    findings->models = clr_grow(findings->models, findings->model_count, sizeof *identity);
    findings->models[findings->model_count++] = *identity;
}

/* The number of compute units is ignored: the same chip and compiler make the same mistakes. */
static bool is_on_card(const clr_findings *findings, const json_t *finding,
                       const clr_identity *card)
{
    const clr_identity *model = model_named(findings, clr_json_string(finding, "model_key", ""));
    return model && card && clr_same_card(model, card, true);
}

/* What a refutation and a pass have in common. */
static json_t *describe(const clr_trial *trial)
{
    return clr_must(json_pack("{sO sI ss ss* ss ss}", "shape", trial->shape, "ended_ns",
                              (json_int_t)trial->ended_ns, "op_key", trial->op_key.hex,
                              "kernel_key", trial->kernel_key.hex[0] ? trial->kernel_key.hex : NULL,
                              "model_key", trial->identity->model_key.hex, "driver_key",
                              trial->identity->driver_key.hex));
}

static clrec_status take_refutation(void *context, const char *name, const clr_trial *trial,
                                    clrec_error *error)
{
    (void)name, (void)error;
    json_t *variant = clr_trial_refutes(trial) ? variant_of(context, trial->params) : NULL;
    if (!variant)
        return CLREC_OK;
    clr_findings_note_model(context, trial->identity);
    const char *message = trial->message ? trial->message : "";
    char reason[MAX_REASON_BYTES];
    snprintf(reason, sizeof reason, "%.*s", (int)strcspn(message, "\n"), message);
    json_t *refutation = describe(trial);
    json_object_update_new(
        refutation,
        clr_must(json_pack("{ss ss so so* so*}", "vendor", trial->identity->vendor, "outcome",
                           clr_outcome_name(trial->outcome), "message", clr_json_text(reason),
                           "every_shape", trial->every_shape ? json_true() : NULL, "simulated",
                           trial->simulated ? json_true() : NULL)));
    add_refutation(variant, refutation);
    json_decref(refutation);
    return CLREC_OK;
}

static bool is_refuted(const json_t *variant)
{
    return json_object_size(json_object_get(variant, "refuted")) > 0;
}

static clrec_status take_pass(void *context, const char *name, const clr_trial *trial,
                              clrec_error *error)
{
    (void)name, (void)error;
    json_t *variant = trial->outcome == CLR_TRIAL_OK ? variant_of(context, trial->params) : NULL;
    if (!is_refuted(variant))
        return CLREC_OK;
    clr_findings_note_model(context, trial->identity);
    json_t *pass = describe(trial);
    json_object_set_new(pass, "every_shape", json_boolean(trial->every_shape));
    json_object_set_new(pass, "overrules", json_boolean(trial->overrules));
    json_array_append_new(json_object_get(variant, "passes"), pass);
    return CLREC_OK;
}

clrec_status clr_findings_read(clr_findings *findings, clr_store *store, const char *name,
                               clrec_error *error)
{
    CLR_TRY(clr_journal_read_failures(store, name, take_refutation, findings, error));
    const char *key;
    json_t *variant;
    json_object_foreach (findings->variants, key, variant)
        if (is_refuted(variant))
            return clr_journal_read(store, name, take_pass, findings, NULL, error);
    return CLREC_OK;
}

/* A line of release 1, or an ordinary pass, has only its op_key to tell its kernels by. */
static bool is_about(const clr_findings *findings, const json_t *finding, const clr_op *op)
{
    const char *by_op =
        clr_json_string(findings->kernel_keys, clr_json_string(finding, "op_key", ""), "");
    return strcmp(clr_json_string(finding, "kernel_key", by_op),
                  clr_findings_kernel_key(findings, op)) == 0;
}

static bool may_have_lapsed(const json_t *refutation, const char *op_key, const char *driver_key)
{
    if (!clr_json_has_string(refutation, "op_key", op_key))
        return true;
    /* No new driver mends a binary that was compiled without one. */
    if (clr_json_flag(refutation, "every_shape"))
        return false;
    /* A crash may have been the machine's doing after all. */
    return !clr_json_has_string(refutation, "driver_key", driver_key) ||
           !clr_json_has_string(refutation, "outcome", clr_outcome_name(CLR_TRIAL_WRONG_RESULT));
}

bool clr_refutation_may_have_lapsed(const json_t *refutation, const clr_digest *op_key,
                                    const clr_digest *driver_key)
{
    return may_have_lapsed(refutation, op_key->hex, driver_key->hex);
}

static bool holds_for(const clr_findings *findings, const json_t *refutation,
                      const clr_identity *card)
{
    return clr_json_flag(refutation, "simulated") || is_on_card(findings, refutation, card);
}

/* A kernel may read the device's values, so each card clears itself of what Oclgrind found. */
static bool lifts(const clr_findings *findings, const json_t *pass, const json_t *refutation,
                  const clr_identity *card)
{
    const clr_identity *passed_on = model_named(findings, clr_json_string(pass, "model_key", ""));
    bool simulated = clr_json_flag(refutation, "simulated");
    if (!(simulated ? is_on_card(findings, pass, card)
                    : is_on_card(findings, refutation, passed_on)) ||
        clr_json_int(pass, "ended_ns", 0) <= clr_json_int(refutation, "ended_ns", 0) ||
        !clr_refutation_covers(refutation, json_object_get(pass, "shape")))
        return false;
    /* The search's own check cannot see a race, or what is wrong at every shape. */
    if (simulated || clr_json_flag(refutation, "every_shape"))
        return clr_json_flag(pass, "overrules") && clr_json_flag(pass, "every_shape");
    return clr_json_flag(pass, "overrules") ||
           may_have_lapsed(refutation, clr_json_string(pass, "op_key", ""),
                           clr_json_string(pass, "driver_key", ""));
}

static bool is_lifted(const clr_findings *findings, const clr_op *op, const json_t *passes,
                      const json_t *refutation, const clr_identity *card)
{
    for (size_t i = 0; i < json_array_size(passes); i++)
        if (lifts(findings, json_array_get(passes, i), refutation, card) &&
            is_about(findings, json_array_get(passes, i), op))
            return true;
    return false;
}

/* The library compares model keys, so what holds for this card is given its key. */
static void add_standing(const clr_findings *findings, json_t *standing, json_t *refutation,
                         const clr_identity *identity)
{
    json_t *entry = clr_must(json_copy(refutation));
    if (holds_for(findings, refutation, identity))
        json_object_set_new(entry, "model_key", clr_must(json_string(identity->model_key.hex)));
    bool is_new = true;
    for (size_t i = 0; i < json_array_size(standing); i++)
        is_new &= !json_equal(json_array_get(standing, i), entry);
    clr_must(is_new && json_array_append(standing, entry) ? NULL : standing);
    json_decref(entry);
}

json_t *clr_findings_against(const clr_findings *findings, const clr_op *op, const json_t *params,
                             const clr_identity *identity)
{
    const json_t *variant = variant_of(findings, params);
    const json_t *all = json_object_get(variant, "refuted");
    json_t *standing = NULL;
    for (const char *key = NULL; (key = clr_json_next_key(all, key));) {
        json_t *refutation = json_object_get(all, key);
        bool is_relevant = clr_json_flag(refutation, "simulated") ||
                           clr_json_has_string(refutation, "vendor", identity->vendor);
        if (!is_relevant || !is_about(findings, refutation, op) ||
            is_lifted(findings, op, json_object_get(variant, "passes"), refutation, identity))
            continue;
        standing = standing ? standing : clr_must(json_array());
        add_standing(findings, standing, refutation, identity);
    }
    return standing;
}

void clr_findings_clear(clr_findings *findings)
{
    json_decref(findings->variants);
    json_decref(findings->kernel_keys);
    free(findings->models);
    *findings = (clr_findings){0};
}
