#include "tuner/range/checks.h"

#include "manage/review/refutations.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tuner/range/candidates.h"
#include "tuner/range/check_shapes.h"
#include "tuner/session/audit.h"
#include "tuner/session/finalist_check.h"

#include <stdlib.h>
#include <string.h>

typedef struct checker {
    clr_range_tuning *tuning;
    size_t open_jobs;
    bool passed;
} checker;

/* One binary at one shape. */
typedef struct check {
    checker *owner;
    size_t row;
    clr_digest binary;
    bool is_fallback; /* the portable binary, beside a native one */
    clr_sampled_shape sampled;
} check;

/* A native binary may be at fault while its variant is fine. */
static void take_failure(const check *self, const clr_job_result *result)
{
    clr_range_tuning *tuning = self->owner->tuning;
    size_t index = tuning->table.rows[self->row].binary;
    clr_range_program *program = &tuning->programs[index];
    if (self->is_fallback) {
        if (program->binaries.of_kind[CLR_BINARY_NATIVE].size)
            clr_text_free(&program->binaries.of_kind[CLR_BINARY_PORTABLE]);
        return;
    }
    self->owner->passed = false;
    if (program->state == CLR_PROGRAM_FAILED || !clr_digest_equal(&program->id, &self->binary) ||
        clr_range_drop_native(program, result->message))
        return;
    clr_range_warn_of_drop(tuning, self->row, self->sampled.problem.env->shape, result->message);
    clr_range_ban_program(tuning, index);
    clrec_error error;
    if (clr_range_refute(tuning, self->row, self->sampled.problem.env->shape, result, &error) !=
        CLREC_OK)
        clr_range_note_failure(tuning, &error);
}

static void on_done(clr_job *job)
{
    check *self = job->context;
    if (job->result_count && job->results[0].outcome != CLR_TRIAL_OK)
        take_failure(self, &job->results[0]);
    else if (job->failure.status != CLREC_OK)
        clr_range_note_failure(self->owner->tuning, &job->failure);
    self->owner->open_jobs--;
    clr_sampled_shape_clear(&self->sampled);
    free(self);
    clr_job_destroy(job);
}

/* False if that has been asked before. */
static bool is_new(clr_range_tuning *tuning, const check *wanted, const json_t *shape)
{
    clr_digest digest = clr_digest_of_json(wanted->binary.hex, shape);
    uint64_t key = clr_digest_prefix(&digest) + wanted->row;
    bool is_known = clr_map_get(&tuning->checked, key);
    clr_must(clr_map_put(&tuning->checked, key, 1));
    return !is_known;
}

static bool can_run(check *self, const json_t *shape, bool any_size)
{
    const clr_range_tuning *tuning = self->owner->tuning;
    const clr_row *row = &tuning->table.rows[self->row];
    clrec_error ignored;
    if (clr_sampled_shape_init(&self->sampled, tuning->spec, shape, tuning->session->hw,
                               &ignored) != CLREC_OK ||
        (!any_size && self->sampled.bytes > tuning->max_data_bytes))
        return false;
    clr_launch *launch = clr_range_launch(tuning, &self->sampled.problem, row->params);
    bool can =
        launch && clr_digest_equal(&launch->build_key, &tuning->programs[row->binary].build_key);
    clr_launch_destroy(launch);
    return can;
}

static clrec_status submit(checker *owner, size_t row, const json_t *shape, bool any_size,
                           bool is_fallback, clrec_error *error)
{
    clr_range_tuning *tuning = owner->tuning;
    const json_t *params = tuning->table.rows[row].params;
    const clr_range_program *program = &tuning->programs[tuning->table.rows[row].binary];
    const clr_text *binary = is_fallback ? &program->binaries.of_kind[CLR_BINARY_PORTABLE]
                                         : clr_binaries_best(&program->binaries);
    check *self = clr_alloc(1, sizeof *self);
    *self = (check){.owner = owner,
                    .row = row,
                    .binary = is_fallback ? clr_digest_of(binary->data, binary->size) : program->id,
                    .is_fallback = is_fallback};
    bool runs = program->state == CLR_PROGRAM_READY && is_new(tuning, self, shape) &&
                can_run(self, shape, any_size);
    clrec_status status =
        runs ? clr_range_register(tuning, &self->sampled.problem, params, error) : CLREC_OK;
    if (!runs || status != CLREC_OK) {
        clr_sampled_shape_clear(&self->sampled);
        free(self);
        return status;
    }
    clr_job *job = clr_job_create("trials", &self->binary);
    clr_job_add_item(job, self->sampled.problem.case_id, params);
    clr_job_flag(job, "untimed", true);
    clr_job_flag(job, "binary_only", true);
    clr_job_flag(job, "free_buffers", true);
    clr_binary_cache_attach(tuning->session, binary, job);
    job->needs_driver = true;
    job->on_done = on_done;
    job->context = self;
    owner->open_jobs++;
    clr_pool_submit(tuning->session->pool, job);
    return CLREC_OK;
}

static bool leads_its_program(const clr_range_tuning *tuning, size_t variant)
{
    const clr_row *rows = tuning->table.rows;
    for (size_t earlier = 0; earlier < variant; earlier++)
        if (rows[tuning->fitted.rows[earlier]].binary == rows[tuning->fitted.rows[variant]].binary)
            return false;
    return true;
}

static clrec_status check_homes(checker *self, clrec_error *error)
{
    const clr_range_tuning *tuning = self->tuning;
    for (size_t variant = 0; variant < tuning->fitted.selector.variant_count; variant++) {
        size_t row = tuning->fitted.rows[variant];
        const json_t *shape = tuning->table.columns[tuning->homes[variant]].shape;
        const clr_text *kinds = tuning->programs[tuning->table.rows[row].binary].binaries.of_kind;
        CLR_TRY(submit(self, row, shape, true, false, error));
        if (kinds[CLR_BINARY_NATIVE].size && kinds[CLR_BINARY_PORTABLE].size &&
            leads_its_program(tuning, variant))
            CLR_TRY(submit(self, row, shape, true, true, error));
    }
    return CLREC_OK;
}

static clrec_status wait_for_room(checker *self, size_t max_open, clrec_error *error)
{
    while (self->open_jobs > max_open)
        CLR_TRY(clr_range_step(self->tuning, 100, error));
    return CLREC_OK;
}

/* `lists` has the shapes of each binary. All get their first before any gets its second. */
static clrec_status check_regions(checker *self, const json_t *lists, int64_t deadline_ns,
                                  clrec_error *error)
{
    size_t workers = clr_pool_worker_count(self->tuning->session->pool);
    for (size_t turn = 0; turn < json_array_size(json_array_get(lists, 0)); turn++) {
        for (size_t i = 0; i < json_array_size(lists); i++) {
            const json_t *item = json_array_get(json_array_get(lists, i), turn);
            CLR_TRY(wait_for_room(self, workers, error));
            if (turn >= CLR_ESSENTIAL_CHECKS &&
                (clr_now_ns() >= deadline_ns || atomic_load(&self->tuning->session->interrupted)))
                return CLREC_OK;
            CLR_TRY(submit(self, (size_t)clr_json_int(item, "row", 0),
                           json_object_get(item, "shape"), false, false, error));
        }
    }
    return CLREC_OK;
}

/* NULL for a row that has not been audited. */
static json_t *checks_of(const clr_range_tuning *tuning, const clr_row *row)
{
    return json_object_get(tuning->audits, clr_digest_of_json("variant", row->params).hex);
}

clrec_status clr_range_finalist(clr_range_tuning *tuning, size_t variant, clr_finalist *finalist,
                                clrec_error *error)
{
    const clr_row *row = &tuning->table.rows[tuning->fitted.rows[variant]];
    const clr_range_program *program = &tuning->programs[row->binary];
    clr_problem *problem = &tuning->shapes[tuning->homes[variant]].problem;
    *finalist = (clr_finalist){0};
    CLR_TRY(clr_range_register(tuning, problem, row->params, error));
    CLR_TRY(clr_finalist_init(finalist, problem, row->params, error));
    finalist->binaries = clr_binaries_copy(&program->binaries);
    finalist->assembled = true;
    finalist->checks = json_incref(checks_of(tuning, row));
    return CLREC_OK;
}

/* No search lifts a refutation of every shape, so --retry-failed lets the audit decide again. */
static bool is_binding(const clr_session *session, const json_t *refutation)
{
    return clr_refutation_is_on(refutation, &clr_pool_identity(session->pool)->model_key) &&
           !(session->retry_failed && clr_json_flag(refutation, "every_shape"));
}

clrec_status clr_range_ban_refuted(clr_range_tuning *tuning, bool *any, clrec_error *error)
{
    const clr_op *op = tuning->spec->op;
    const clr_identity *identity = clr_pool_identity(tuning->session->pool);
    clr_range_table *table = &tuning->table;
    clr_findings findings = {0};
    for (size_t row = 0; row < table->row_count; row++)
        if (table->rows[row].is_kept)
            clr_findings_want(&findings, op, table->rows[row].params, NULL);
    clrec_status status = clr_findings_read(&findings, tuning->session->store, op->name, error);
    *any = false;
    for (size_t row = 0; status == CLREC_OK && row < table->row_count; row++) {
        json_t *refuted =
            table->rows[row].is_kept
                ? clr_findings_against(&findings, op, table->rows[row].params, identity)
                : NULL;
        for (size_t i = 0; i < json_array_size(refuted); i++) {
            if (is_binding(tuning->session, json_array_get(refuted, i))) {
                clr_range_ban_program(tuning, table->rows[row].binary);
                *any = tuning->has_refuted = true;
            }
        }
        json_decref(refuted);
    }
    clr_findings_clear(&findings);
    return status;
}

/* The audit journals a fault at another shape, where clr_range_ban_refuted finds it. */
static clrec_status audit(checker *self, size_t variant, clr_finalist *finalist, clrec_error *error)
{
    clr_range_tuning *tuning = self->tuning;
    size_t row = tuning->fitted.rows[variant], index = tuning->table.rows[row].binary;
    CLR_TRY(clr_range_finalist(tuning, variant, finalist, error));
    if (tuning->programs[index].is_audited) {
        CLR_TRY(clr_finalist_audit_briefly(tuning->session, finalist, error));
    } else {
        CLR_TRY(clr_finalist_check(tuning->session, finalist, error));
        if (finalist->outcome == CLR_TRIAL_OK)
            CLR_TRY(clr_finalist_audit(tuning->session, finalist, error));
    }
    tuning->audits = tuning->audits ? tuning->audits : clr_must(json_object());
    json_object_set(tuning->audits, clr_digest_of_json("variant", finalist->params).hex,
                    finalist->checks);
    tuning->programs[index].is_audited = true;
    if (finalist->outcome == CLR_TRIAL_OK)
        return CLREC_OK;
    clr_range_ban_program(tuning, index);
    self->passed = false;
    return clr_range_refute(tuning, row, finalist->problem->env->shape,
                            &(clr_job_result){.outcome = finalist->outcome,
                                              .cause = finalist->cause,
                                              .message = finalist->message,
                                              .identity = clr_pool_identity(tuning->session->pool)},
                            error);
}

static clrec_status audit_variants(checker *self, clrec_error *error)
{
    clr_range_tuning *tuning = self->tuning;
    for (size_t variant = 0; variant < tuning->fitted.selector.variant_count; variant++) {
        const clr_row *row = &tuning->table.rows[tuning->fitted.rows[variant]];
        if (checks_of(tuning, row) || tuning->programs[row->binary].state != CLR_PROGRAM_READY)
            continue;
        clr_finalist finalist;
        clrec_status status = audit(self, variant, &finalist, error);
        clr_finalist_clear(&finalist);
        CLR_TRY(status);
    }
    bool any_refuted;
    CLR_TRY(clr_range_ban_refuted(tuning, &any_refuted, error));
    self->passed &= !any_refuted;
    return CLREC_OK;
}

clrec_status clr_range_check(clr_range_tuning *tuning, int64_t deadline_ns, bool *passed,
                             clrec_error *error)
{
    checker self = {.tuning = tuning, .passed = true};
    json_t *lists = clr_must(json_array());
    for (size_t variant = 0; variant < tuning->fitted.selector.variant_count; variant++)
        if (leads_its_program(tuning, variant))
            json_array_append_new(
                lists, clr_range_check_shapes(
                           tuning, tuning->table.rows[tuning->fitted.rows[variant]].binary));
    clrec_status status = check_homes(&self, error);
    if (status == CLREC_OK)
        status = audit_variants(&self, error);
    if (status == CLREC_OK)
        status = check_regions(&self, lists, deadline_ns, error);
    if (status == CLREC_OK)
        status = wait_for_room(&self, 0, error);
    if (status != CLREC_OK)
        clr_pool_cancel(tuning->session->pool, true);
    json_decref(lists);
    *passed = self.passed;
    return status;
}
