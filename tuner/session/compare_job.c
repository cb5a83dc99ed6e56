/* The comparison job: do several specs give the first one's outputs, and how fast is each? */
#include "records/store/record.h"
#include "support/base/alloc.h"
#include "tuner/session/finalist_check.h"
#include "tuner/space/space.h"
#include "tuner/worker/protocol.h"

#include <stdlib.h>
#include <string.h>

typedef struct compared_spec {
    clr_problem problem;
    json_t *params;
    clr_launch *data; /* the sizes of its buffers and images */
    char *difference; /* how its outputs differ from the first spec's, or NULL */
} compared_spec;

static bool has_values(const json_t *shape, const json_t *wanted)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)wanted, key, value)
        if (json_object_get(shape, key) && !json_equal(json_object_get(shape, key), value))
            return false;
    return true;
}

/* The record for the spec's own shape under the given values, else the first with those values. */
static const clr_record *choose_record(const clr_record_list *records, const clr_op *op,
                                       const json_t *own_shape, const json_t *given)
{
    const clr_record *chosen = NULL;
    for (size_t i = 0; i < records->count; i++) {
        const clr_record *record = &records->items[i];
        if (clr_digest_equal(&record->op_key, &op->key) && has_values(record->shape, given) &&
            (!chosen || json_equal(record->shape, own_shape)))
            chosen = record;
    }
    return chosen;
}

static clrec_status take_only_variant(const clr_session *session, compared_spec *self,
                                      clrec_error *error)
{
    const clr_op *op = self->problem.spec->op;
    clr_space *space = NULL;
    CLR_TRY(clr_space_create(op, self->problem.env->shape, session->hw, NULL, &space, error));
    const clr_domain *domain = clr_space_domain(space);
    uint32_t *point = clr_alloc(domain->axis_count, sizeof *point);
    double valid = domain->valid;
    if (domain->indexable == 1) {
        domain->at(domain->context, 0, point);
        self->params = clr_must(clr_domain_params(domain, point));
    }
    free(point);
    clr_space_destroy(space);
    return self->params
               ? CLREC_OK
               : clr_fail(error, CLREC_NOT_FOUND,
                          "'%s' has %.15g variants and no record for this device and shape; "
                          "tune it first, or name its store with --records",
                          op->name, valid);
}

static clrec_status choose_variant(clr_session *session, const clr_spec *spec, const json_t *given,
                                   compared_spec *self, clrec_error *error)
{
    clr_record_list records = {0};
    if (session->store)
        CLR_TRY(clr_store_list_records(session->store, spec->op->name,
                                       &clr_pool_identity(session->pool)->model_key, NULL, &records,
                                       error));
    json_t *shape = clr_must(json_copy(spec->op->default_shape));
    json_object_update_existing(shape, (json_t *)given);
    const clr_record *record = choose_record(&records, spec->op, shape, given);
    clrec_status status =
        clr_problem_init(&self->problem, spec, record ? record->shape : shape, session->hw, error);
    if (status == CLREC_OK && record)
        self->params = json_incref(record->params);
    else if (status == CLREC_OK)
        status = take_only_variant(session, self, error);
    json_decref(shape);
    clr_record_list_clear(&records);
    return status == CLREC_OK ? clr_launch_create_data(self->problem.env, &self->data, error)
                              : status;
}

static bool has_data(const compared_spec *self, size_t index)
{
    const clr_arg *arg = &self->data->op->args[index];
    return clr_arg_kind_is_memory(arg->kind) && arg->access != CLR_TEMP;
}

static bool correspond(const compared_spec *self, size_t ours, const compared_spec *first,
                       size_t theirs)
{
    const clr_arg *a = &self->data->op->args[ours];
    const clr_arg *b = &first->data->op->args[theirs];
    return has_data(self, ours) && has_data(first, theirs) &&
           self->data->args[ours].bytes == first->data->args[theirs].bytes &&
           (a->access == CLR_IN) == (b->access == CLR_IN) &&
           (a->raw || b->raw || strcmp(a->type.scalar, b->type.scalar) == 0);
}

/* For each argument, the index of the first spec's that it stands for: by name, then by order. */
static json_t *pair_args(const compared_spec *self, const compared_spec *first)
{
    const clr_op *ours = self->data->op;
    const clr_op *theirs = first->data->op;
    json_t *pairs = clr_must(json_array());
    bool *taken = clr_alloc(theirs->arg_count, sizeof *taken);
    for (size_t i = 0; i < ours->arg_count; i++)
        json_array_append_new(pairs, json_null());
    for (int by_name = 1; by_name >= 0; by_name--) {
        for (size_t i = 0; i < ours->arg_count; i++) {
            for (size_t k = 0; k < theirs->arg_count && json_is_null(json_array_get(pairs, i));
                 k++) {
                if (taken[k] || !correspond(self, i, first, k) ||
                    (by_name && strcmp(ours->args[i].name, theirs->args[k].name) != 0))
                    continue;
                taken[k] = true;
                json_array_set_new(pairs, i, json_integer((json_int_t)k));
            }
        }
    }
    free(taken);
    return pairs;
}

static clrec_status check_pairs(const clr_session *session, const compared_spec *self,
                                const compared_spec *first, const json_t *pairs, clrec_error *error)
{
    const clr_op *op = self->data->op;
    for (size_t i = 0; i < op->arg_count; i++) {
        if (!has_data(self, i) || !json_is_null(json_array_get(pairs, i)))
            continue;
        bool is_input = op->args[i].access == CLR_IN;
        clr_error_set(error, CLREC_BAD_INPUT,
                      "'%s' has no %s of %zu bytes of %s to match '%s' of '%s'; %s",
                      first->data->op->name, is_input ? "input" : "output",
                      self->data->args[i].bytes, op->args[i].type.scalar, op->args[i].name,
                      op->name, is_input ? "that keeps its own data" : "are the shapes the same?");
        if (!is_input)
            return CLREC_BAD_INPUT;
        clr_session_warn(session, error->message);
    }
    return CLREC_OK;
}

static bool is_paired(const json_t *pairs, size_t theirs)
{
    size_t index;
    json_t *pair;
    json_array_foreach (pairs, index, pair)
        if (json_is_integer(pair) && (size_t)json_integer_value(pair) == theirs)
            return true;
    return false;
}

/* Outputs that nothing is compared with must not pass for outputs that agree. */
static clrec_status check_coverage(const clr_session *session, const compared_spec *self,
                                   const compared_spec *first, const json_t *pairs,
                                   clrec_error *error)
{
    const clr_op *ours = self->data->op;
    const clr_op *theirs = first->data->op;
    bool has_output = false;
    for (size_t i = 0; i < ours->arg_count; i++)
        has_output |= has_data(self, i) && ours->args[i].access != CLR_IN;
    if (!has_output)
        return clr_fail(
            error, CLREC_BAD_INPUT,
            "'%s' has no output to compare; give one of its arguments \"access\": \"out\"",
            ours->name);
    for (size_t k = 0; k < theirs->arg_count; k++) {
        if (!has_data(first, k) || theirs->args[k].access == CLR_IN || is_paired(pairs, k))
            continue;
        clr_error_set(error, CLREC_BAD_INPUT,
                      "'%s' has no output to match '%s' of '%s'; that is not compared", ours->name,
                      theirs->args[k].name, theirs->name);
        clr_session_warn(session, error->message);
    }
    return CLREC_OK;
}

static clrec_status register_case(clr_session *session, compared_spec *self,
                                  const compared_spec *first, clrec_error *error)
{
    clr_case_plan plan = {.env = self->problem.env,
                          .blobs = self->problem.spec->blobs,
                          .reference_kind = CLR_EXPECTED_FROM_SPEC};
    json_t *copy_from = NULL;
    clrec_status status = CLREC_OK;
    if (self == first) {
        plan.reference_variant = self->params;
        plan.over_expect = true;
    } else {
        copy_from = clr_must(
            json_pack("{siso}", "case", first->problem.case_id, "pairs", pair_args(self, first)));
        plan.copy_from = copy_from;
        const json_t *pairs = json_object_get(copy_from, "pairs");
        status = check_pairs(session, self, first, pairs, error);
        if (status == CLREC_OK)
            status = check_coverage(session, self, first, pairs, error);
    }
    if (status == CLREC_OK)
        status = clr_pool_add_case(session->pool, &plan, &self->problem.case_id, NULL, error);
    json_decref(copy_from);
    return status;
}

static clrec_status check_runs(const clr_finalist *finalist, clrec_error *error)
{
    if (finalist->outcome == CLR_TRIAL_OK)
        return CLREC_OK;
    return clr_fail(error, CLREC_FAILED, "'%s' cannot be timed, %s: %s",
                    finalist->problem->spec->op->name, clr_outcome_name(finalist->outcome),
                    finalist->message);
}

static clrec_status check_outputs(clr_session *session, compared_spec *self, clr_finalist *finalist,
                                  clrec_error *error)
{
    CLR_TRY(clr_finalist_init(finalist, &self->problem, self->params, error));
    CLR_TRY(clr_finalist_check(session, finalist, error));
    /* A spec whose outputs differ can still be timed. */
    if (finalist->outcome == CLR_TRIAL_WRONG_RESULT) {
        self->difference = clr_must(strdup(finalist->message));
        finalist->outcome = CLR_TRIAL_OK;
        finalist->cause = CLR_CAUSE_NONE;
    }
    return check_runs(finalist, error);
}

static clrec_status describe(const compared_spec *self, const clr_finalist *finalist,
                             const clr_finalist *first, json_t *rows, clrec_error *error)
{
    clr_launch *launch = NULL;
    CLR_TRY(check_runs(finalist, error));
    CLR_TRY(clr_problem_launch(&self->problem, self->params, &launch, error));
    json_t *steps = clr_must(clr_launch_steps_json(launch));
    clr_launch_destroy(launch);
    clr_estimate time = clr_samples_estimate(&finalist->samples);
    clr_estimate ratio = clr_samples_ratio(&finalist->samples, &first->samples);
    const json_t *step = json_array_get(steps, 0);
    json_array_append_new(
        rows,
        json_pack("{sssOsOsbsosIsIsfsfsO?sO?so}", "name", self->problem.spec->op->name, "shape",
                  self->problem.env->shape, "params", self->params, "agrees", !self->difference,
                  "difference", clr_json_text(self->difference), "time_ns", (json_int_t)time.median,
                  "spread_ns", (json_int_t)time.spread, "ratio", ratio.median, "ratio_error",
                  ratio.error, "global", json_object_get(step, "global"), "local",
                  json_object_get(step, "local"), "steps", steps));
    return CLREC_OK;
}

static clrec_status compare(clr_session *session, const clr_spec *specs, size_t count,
                            const json_t *shape, compared_spec *compared, clr_finalist *finalists,
                            json_t *rows, clrec_error *error)
{
    for (size_t i = 0; i < count; i++) {
        CLR_TRY(choose_variant(session, &specs[i], shape, &compared[i], error));
        CLR_TRY(register_case(session, &compared[i], compared, error));
    }
    for (size_t i = 0; i < count; i++)
        CLR_TRY(check_outputs(session, &compared[i], &finalists[i], error));
    CLR_TRY(clr_finalists_time(session, finalists, count, error));
    for (size_t i = 0; i < count; i++)
        CLR_TRY(describe(&compared[i], &finalists[i], finalists, rows, error));
    return CLREC_OK;
}

clrec_status clr_session_compare(clr_session *session, const clr_spec *specs, size_t count,
                                 const json_t *shape, clrec_error *error)
{
    if (clr_pool_model_count(session->pool) > 1)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "a comparison runs on one device; choose one with --device");
    clr_session_choose_model(session, 0);
    compared_spec *compared = clr_alloc(count, sizeof *compared);
    clr_finalist *finalists = clr_alloc(count, sizeof *finalists);
    json_t *rows = clr_must(json_array());
    clrec_status status = compare(session, specs, count, shape, compared, finalists, rows, error);
    bool agree = true;
    for (size_t i = 0; i < count; i++) {
        agree &= !compared[i].difference;
        clr_finalist_clear(&finalists[i]);
        clr_launch_destroy(compared[i].data);
        clr_problem_clear(&compared[i].problem);
        json_decref(compared[i].params);
        free(compared[i].difference);
    }
    if (status == CLREC_OK)
        clr_session_emit_result(
            session, clr_must(json_pack("{sbsssO}", "agree", agree, "device",
                                        clr_pool_identity(session->pool)->name, "specs", rows)));
    json_decref(rows);
    free(finalists);
    free(compared);
    return status;
}
