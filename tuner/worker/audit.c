#include "tuner/worker/audit.h"

#include "support/base/alloc.h"
#include "tuner/measure/reference_output.h"
#include "tuner/measure/relaunch.h"
#include "tuner/measure/timer.h"
#include "tuner/worker/audit_data.h"
#include "tuner/worker/self_test.h"
#include "tuner/worker/trials.h"

#include <stdio.h>
#include <unistd.h>

/*
 * The search's poison is a NaN, which `max` and `min` drop, and a huge integer. For every type,
 * these give zero, a number near its largest, and one near its least.
 */
static const cl_uchar POISONS[] = {0x00, 0x7B, 0xFB, 0x80};

/* Larger data has enough numbers of every sort in one draw, and more draws would take long. */
enum { MAX_BYTES_FOR_MORE_DRAWS = 1 << 20 };

/* One request. Each step below returns false to end it, whether the variant has failed or not. */
typedef struct audit {
    clr_audit_source source;
    clr_launch *launch;
    clr_variant variant;
    clr_audit_data data;
    clr_test_buffers buffers;
    bool has_launched;
    bool against_itself; /* the expected outputs are the variant's own, from a plain launch */
    int poison;          /* of the launch at hand, or CLR_USUAL_POISON */
    bool has_old_temps;  /* they are those of other inputs */

    json_t *checks; /* an object whose keys name those that it has passed */
    clr_outcome outcome;
    clr_cause cause;
    clr_text message;
    bool retire;
    clrec_error error;
} audit;

static void note_pass(audit *self, const char *check)
{
    json_object_set_new(self->checks, check, json_true());
}

static bool fail(audit *self, clr_cause cause, const char *when, const char *why)
{
    self->outcome = cause == CLR_CAUSE_RUN_ERROR ? CLR_TRIAL_LAUNCH_FAILED : CLR_TRIAL_WRONG_RESULT;
    self->cause = cause;
    self->retire = cause != CLR_CAUSE_WRONG_VALUES;
    clr_text_printf(&self->message, "%s%s", when, why);
    return false;
}

/* For work that is not the variant's. A driver that fails it may be of no more use. */
static bool is_set_up(audit *self, clrec_status status)
{
    self->retire |= status == CLREC_OPENCL;
    return status == CLREC_OK;
}

static void begin_setup(audit *self)
{
    clr_worker *worker = self->source.worker;
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
}

static void observe(void *context, bool running)
{
    clr_worker *worker = context;
    clr_worker_phase(worker, running ? CLR_PHASE_LAUNCH : CLR_PHASE_FIRST_LAUNCH,
                     worker->timeout_ns);
}

/* `when` opens the message. Unless `values_count`, only a write out of bounds is a failure. */
static bool launch_and_check(audit *self, const char *when, bool values_count)
{
    clr_worker *worker = self->source.worker;
    const clr_launch_observer observer = {observe, worker};
    bool may_compile = worker->compiles_at_launch && !self->has_launched;
    self->has_launched = true;
    clr_worker_phase(worker, CLR_PHASE_LAUNCH, worker->timeout_ns);
    if (clr_run_once(&self->buffers, &self->variant, may_compile ? &observer : NULL,
                     &self->error) != CLREC_OK)
        return self->variant.cause == CLR_CAUSE_NONE &&
               fail(self, CLR_CAUSE_RUN_ERROR, when, self->error.message);
    begin_setup(self);
    clr_check_result result = CLR_RIGHT;
    clr_text why = {0};
    bool checked =
        is_set_up(self, clr_test_buffers_check(&self->buffers, &result, &why, NULL, &self->error));
    if (checked && result == CLR_OUT_OF_BOUNDS)
        fail(self, CLR_CAUSE_OUT_OF_BOUNDS, when, clr_text_string(&why));
    else if (checked && result == CLR_WRONG && values_count)
        fail(self, CLR_CAUSE_WRONG_VALUES, when, clr_text_string(&why));
    clr_text_free(&why);
    return checked && result == CLR_RIGHT;
}

static bool launch_on_new_buffers(audit *self, const char *when, bool values_count)
{
    begin_setup(self);
    clr_test_buffers_clear(&self->buffers);
    return is_set_up(self,
                     clr_test_buffers_init(&self->buffers, &self->source.worker->device_context,
                                           &self->data.dataset, true, &self->error)) &&
           is_set_up(self, clr_test_buffers_bind(&self->buffers, &self->variant, &self->error)) &&
           is_set_up(self, clr_test_buffers_reset(&self->buffers, &self->error)) &&
           launch_and_check(self, when, values_count);
}

static bool make_data(audit *self, clr_audit_data *data, clr_draw draw)
{
    clr_audit_data_clear(data);
    return is_set_up(self, clr_audit_data_make(data, &self->source, draw, &self->error));
}

static bool expect_own_outputs(audit *self, clr_dataset *dataset)
{
    clr_worker *worker = self->source.worker;
    clr_worker_phase(worker, CLR_PHASE_LAUNCH, clr_worker_setup_timeout_ns(worker));
    dataset->unchecked = false;
    clrec_status status =
        clr_dataset_adopt(dataset, &worker->device_context, &self->variant, false, &self->error);
    clr_audit_data_set_tolerances(dataset, &self->source);
    return is_set_up(self, status);
}

/*
 * With no reference, a variant must still stay in its buffers, and agree with itself. One whose
 * plain launches differ may be meant to, as with the order of atomic additions.
 */
static bool launch_without_reference(audit *self)
{
    bool must_write_all = self->source.env->op->reference_kind == CLR_REFERENCE_EACH_OTHER;
    self->against_itself = true;
    if (!launch_on_new_buffers(self, "", must_write_all))
        return false;
    clr_test_buffers_clear(&self->buffers);
    return expect_own_outputs(self, &self->data.dataset) && launch_on_new_buffers(self, "", false);
}

static bool launch_first(audit *self)
{
    bool is_new = clr_op_can_redraw(self->source.env->op);
    if (!make_data(self, &self->data, is_new ? CLR_DRAW_EXTREME : CLR_DRAW_USUAL))
        return false;
    if (is_new && self->data.dataset.unchecked) {
        is_new = false;
        if (!make_data(self, &self->data, CLR_DRAW_USUAL))
            return false;
    }
    if (self->data.dataset.unchecked)
        return launch_without_reference(self);
    if (!launch_on_new_buffers(self, is_new ? "on new inputs, " : "", true))
        return false;
    note_pass(self, CLR_AUDIT_COMPARED);
    if (is_new)
        note_pass(self, CLR_CHECK_NEW_INPUTS);
    return true;
}

static bool launch_on_poisons(audit *self)
{
    for (size_t i = 0; i < CLR_COUNT(POISONS); i++) {
        char when[96];
        snprintf(when, sizeof when, "with bytes of 0x%02X in its outputs, temps and guards, ",
                 POISONS[i]);
        self->poison = POISONS[i];
        if (!is_set_up(self, clr_test_buffers_repoison(&self->buffers, POISONS[i], &self->error)) ||
            !launch_and_check(self, when, true))
            return false;
    }
    self->poison = CLR_USUAL_POISON;
    note_pass(self, CLR_CHECK_POISON);
    return true;
}

static bool relaunch(audit *self, const char *when)
{
    if (!is_set_up(self, clr_test_buffers_reset_but_temps(&self->buffers, &self->error)) ||
        !launch_and_check(self, when, true))
        return false;
    note_pass(self, CLR_CHECK_RELAUNCH);
    return true;
}

static bool relaunch_on(audit *self, const clr_dataset *dataset, const char *when)
{
    self->has_old_temps = true;
    begin_setup(self);
    return is_set_up(self, clr_test_buffers_switch(&self->buffers, dataset, &self->error)) &&
           is_set_up(self, clr_test_buffers_bind(&self->buffers, &self->variant, &self->error)) &&
           relaunch(self, when);
}

static bool relaunch_on_draw(audit *self, clr_draw draw, const char *when)
{
    clr_audit_data next = {0};
    bool goes_on = make_data(self, &next, draw);
    if (goes_on && self->against_itself)
        goes_on = expect_own_outputs(self, &next.dataset);
    if (goes_on && !next.dataset.unchecked) {
        goes_on = relaunch_on(self, &next.dataset, when);
        /* The buffers now point into the new data. */
        clr_audit_data old = self->data;
        self->data = next;
        self->buffers.dataset = &self->data.dataset;
        next = old;
    }
    clr_audit_data_clear(&next);
    return goes_on;
}

static void relaunch_on_other_inputs(audit *self)
{
    static const char OTHER[] = "launched again on other inputs, ";
    const clr_audit_source *source = &self->source;
    bool is_small = self->data.dataset.block_bytes <= MAX_BYTES_FOR_MORE_DRAWS;
    /* The search's own data will do, and is there already. */
    bool has_other =
        !is_small && source->is_tuned_shape && self->data.dataset.draw != CLR_DRAW_USUAL;
    bool goes_on = has_other ? relaunch_on(self, &source->tuned->dataset, OTHER)
                             : relaunch_on_draw(self, CLR_DRAW_OTHER, OTHER);
    if (goes_on && is_small &&
        relaunch_on_draw(self, CLR_DRAW_LOW, "on inputs from the low end of their range, "))
        relaunch_on_draw(self, CLR_DRAW_HIGH, "on inputs from the high end of their range, ");
}

static void launch_all(audit *self, bool more_draws)
{
    self->poison = CLR_USUAL_POISON;
    self->has_old_temps = self->against_itself = false;
    if (launch_first(self) && launch_on_poisons(self) && relaunch(self, "launched again, ") &&
        more_draws && clr_op_can_redraw(self->source.env->op))
        relaunch_on_other_inputs(self);
}

/* A step that is dropped from a pipeline leaves no sign in temps that were written before. */
static bool may_have_been_dropped(audit *self)
{
    bool untouched = self->has_old_temps && self->launch->step_count > 1;
    return untouched || (is_set_up(self, clr_test_buffers_look_untouched(
                                             &self->buffers, self->launch, self->poison, &untouched,
                                             &self->error)) &&
                         untouched);
}

/*
 * Wrong values get a second try only if a dropped launch explains them, since a race would pass it.
 * It begins with the first launch, because the fault may lie in what an earlier one left behind.
 */
static void launch_all_with_retry(audit *self, bool more_draws)
{
    launch_all(self, more_draws);
    if (self->cause != CLR_CAUSE_WRONG_VALUES || !may_have_been_dropped(self))
        return;
    self->outcome = CLR_TRIAL_OK;
    self->cause = CLR_CAUSE_NONE;
    clr_text_free(&self->message);
    json_object_clear(self->checks);
    clr_test_buffers_clear(&self->buffers);
    launch_all(self, more_draws);
}

static void run_audit(audit *self, const json_t *item)
{
    clr_audit_source *source = &self->source;
    const clr_env *tuned = source->tuned->env;
    if (clr_env_create(tuned->op, json_object_get(item, "shape"), tuned->hw, &source->env,
                       &self->error) != CLREC_OK ||
        clr_env_set_params(source->env, json_object_get(item, "params"), &self->error) !=
            CLREC_OK ||
        clr_launch_create(source->env, &self->launch, &self->error) != CLREC_OK ||
        !clr_digest_equal(&self->launch->build_key, &source->launch->build_key))
        return;
    source->is_tuned_shape = json_equal(source->env->shape, tuned->shape);
    if (is_set_up(self, clr_audit_variant_create(&self->variant, source, self->launch,
                                                 source->program, &self->error)))
        launch_all_with_retry(self, clr_json_flag(item, "more_draws"));
}

static void report(audit *self)
{
    clr_worker *worker = self->source.worker;
    begin_setup(self);
    clr_worker_send(worker,
                    json_pack("{ssssss*sososb}", "type", "result", "outcome",
                              clr_outcome_name(self->outcome), "cause", clr_cause_name(self->cause),
                              "message", clr_json_text(clr_text_string(&self->message)), "checks",
                              self->checks, "retire", self->retire),
                    NULL, 0);
    if (self->retire)
        _exit(1);
    clr_worker_send(worker, json_pack("{ss}", "type", "done"), NULL, 0);
}

void clr_serve_audit(clr_worker *worker, const clr_message *message)
{
    const json_t *item = json_array_get(json_object_get(message->head, "items"), 0);
    clr_launch *tuned_launch = NULL;
    clr_case *tuned = clr_case_of_item(worker, item, &tuned_launch);
    audit self = {
        .source = {.worker = worker,
                   .tuned = tuned,
                   .reference_variant = json_object_get(item, "reference_variant"),
                   .launch = tuned_launch,
                   .program =
                       clr_program_of_request(worker, message, tuned, tuned_launch)->build.program},
        .checks = clr_must(json_object())};
    if (!tuned->mapping)
        clr_case_buffers(worker, tuned);
    /* The device may have no room for a second set. They are made again when they are needed. */
    clr_test_buffers_clear(&tuned->buffers);
    if (!worker->device_context.is_cpu)
        clr_worker_lock(worker);
    /* Nothing is timed here, so flushing the cache would only cost time. */
    bool cold_cache = worker->device_context.cold_cache;
    worker->device_context.cold_cache = false;
    worker->has_launched = true;
    if (self.source.program)
        run_audit(&self, item);
    worker->device_context.cold_cache = cold_cache;
    clr_worker_unlock(worker);
    if (self.outcome != CLR_TRIAL_OK && !self.retire)
        clr_worker_test_device(worker);
    report(&self);
    clr_test_buffers_clear(&self.buffers);
    clr_audit_data_clear(&self.data);
    clr_variant_clear(&self.variant);
    clr_launch_destroy(self.launch);
    clr_launch_destroy(tuned_launch);
    clr_env_destroy(self.source.env);
    clr_text_free(&self.message);
}
