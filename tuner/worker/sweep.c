#include "tuner/worker/sweep.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/measure/timer.h"
#include "tuner/measure/timing_buffers.h"
#include "tuner/worker/launch_limit.h"
#include "tuner/worker/programs.h"
#include "tuner/worker/trial.h"

#include <stdlib.h>

/* A variant within CLOSE of the shape's best gets every sample, and one past FAR a single launch.
 */
static const double CLOSE = 1.2, FAR = 2;
/* A first launch that is longer than this is as good as a sample. */
static const double LONG_LAUNCH_NS = 500e3, LONG_ENOUGH_NS = 3e6;
static const int64_t WAKE_NS = 20 * CLR_NS_PER_MS;
enum { MAX_SAMPLES = 3 };

/* Filling them can take seconds, so they stay from one request to the next. */
static clr_timing_buffers scratch;

typedef struct sweep {
    clr_worker *worker;
    const json_t *head;
    const clr_case *base;
    clr_text *blobs;
    clr_built *built;
    int64_t warm_up_ns; /* still to be spent before a time counts */
} sweep;

/* The payload holds the data files, and then the binary. It lasts only until the next read. */
static void unpack(sweep *self, const clr_message *message, const clr_launch *launch)
{
    const json_t *sizes = json_object_get(message->head, "blob_sizes");
    const char *at = message->payload;
    size_t left = message->payload_size;
    self->blobs = clr_alloc(launch->op->blob_count, sizeof *self->blobs);
    for (size_t i = 0; i < launch->op->blob_count; i++) {
        size_t size = (size_t)json_integer_value(json_array_get(sizes, i));
        if (size > left)
            break;
        self->blobs[i] = (clr_text){.data = (char *)at, .size = size};
        at += size;
        left -= size;
    }
    const char *id = clr_json_string(message->head, "program", "");
    clr_worker_phase(self->worker, CLR_PHASE_BUILD, self->worker->timeout_ns);
    self->built = clr_programs_find(self->worker, id);
    if (!self->built)
        self->built = left ? clr_programs_load(self->worker, id, launch, false, at, left)
                           : clr_programs_build(self->worker, id, launch, false);
}

static void provide_buffers(const sweep *self, const clr_env *env, const clr_launch *launch)
{
    clr_worker *worker = self->worker;
    if (clr_timing_buffers_suit(&scratch, env, launch))
        return;
    /* On a CPU, taking the device again would cost more than most data. */
    if (!worker->device_context.is_cpu)
        clr_worker_unlock(worker);
    clr_worker_phase(worker, CLR_PHASE_SETUP, 0);
    clrec_error error;
    if (clr_timing_buffers_make(&scratch, &worker->device_context, env,
                                json_object_get(self->head, "reserve"), self->blobs,
                                &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
}

/* A driver that compiles at a launch does so without the device, beside the other builds. */
static clrec_status make_code(const sweep *self, clr_variant *variant, clrec_error *error)
{
    clr_worker *worker = self->worker;
    clr_digest key = clr_launch_code_key(variant->launch);
    if (!worker->compiles_at_launch || json_object_get(self->built->launched, key.hex))
        return CLREC_OK;
    json_object_set_new(self->built->launched, key.hex, json_true());
    clr_worker_unlock(worker);
    clr_worker_phase(worker, CLR_PHASE_FIRST_LAUNCH, 2 * worker->timeout_ns);
    return clr_run_once(&scratch.buffers, variant, NULL, error);
}

/* `count` samples have followed the first launch, and `time_ns` is the estimate so far. */
static bool has_enough(size_t count, double time_ns, double best_ns)
{
    double behind = best_ns > 0 ? time_ns / best_ns : 1;
    if (!count)
        return time_ns > LONG_ENOUGH_NS || (behind > CLOSE && time_ns > LONG_LAUNCH_NS) ||
               (behind > FAR && time_ns > LONG_LAUNCH_NS / 10);
    return behind > CLOSE || time_ns > LONG_LAUNCH_NS || count == MAX_SAMPLES;
}

/*
 * Gives the median, since stray samples go both ways: launches that queue up behind another
 * process's work lose part of their latency. The first launch counts only if no other follows.
 */
static clrec_status take_time(sweep *self, clr_attempt *attempt, clr_variant *variant,
                              double best_ns, clrec_error *error)
{
    clr_worker *worker = self->worker;
    if (!worker->locked_ns && clr_worker_lock(worker) && !worker->device_context.is_cpu)
        self->warm_up_ns = WAKE_NS;
    clr_worker_phase(worker, CLR_PHASE_LAUNCH, worker->timeout_ns);
    CLR_TRY(clr_limit_before_timing(attempt, self->base, &scratch.buffers, variant, error));
    if (attempt->outcome != CLR_TRIAL_OK)
        return CLREC_OK;
    int64_t *launches = &attempt->samples.launches;
    for (int64_t end_ns = clr_now_ns() + self->warm_up_ns; self->warm_up_ns;) {
        CLR_TRY(clr_run_sample(&scratch.buffers, variant, launches, error));
        self->warm_up_ns *= clr_now_ns() < end_ns;
    }
    CLR_TRY(clr_run_sample(&scratch.buffers, variant, launches, error));
    double time_ns = (double)variant->estimate_ns, samples_ns[MAX_SAMPLES];
    for (size_t count = 0; !has_enough(count, time_ns, best_ns);) {
        CLR_TRY(clr_run_sample(&scratch.buffers, variant, launches, error));
        samples_ns[count++] = (double)variant->estimate_ns;
        time_ns = clr_estimate_of(samples_ns, count).median;
    }
    clr_samples_add(&attempt->samples, time_ns);
    clr_limit_after_timing(attempt, self->base);
    attempt->host_clock = variant->clock == CLR_CLOCK_HOST;
    return CLREC_OK;
}

static void try_launch(sweep *self, clr_attempt *attempt, double best_ns)
{
    clr_variant variant;
    clrec_error error;
    clrec_status status =
        clr_variant_create(&variant, attempt->launch, attempt->build->program, &error);
    if (status == CLREC_OK)
        status = clr_test_buffers_bind(&scratch.buffers, &variant, &error);
    self->worker->has_launched = true;
    if (status == CLREC_OK)
        status = make_code(self, &variant, &error);
    if (status == CLREC_OK)
        status = take_time(self, attempt, &variant, best_ns, &error);
    if (status != CLREC_OK) {
        attempt->outcome = CLR_TRIAL_LAUNCH_FAILED;
        attempt->cause = variant.cause == CLR_CAUSE_NONE ? CLR_CAUSE_RUN_ERROR : variant.cause;
        attempt->retire = attempt->cause != CLR_CAUSE_LAUNCH_REFUSED;
        clr_text_add(&attempt->message, error.message);
    }
    if (!attempt->retire)
        clr_variant_clear(&variant);
}

static void serve_item(sweep *self, const clr_message *message, const json_t *item)
{
    clr_worker *worker = self->worker;
    if (!self->base) {
        /* The case has no data. It only brings the operation and the device's facts. */
        clr_launch *unused = NULL;
        self->base = clr_case_of_item(worker, item, &unused);
        clr_launch_destroy(unused);
    }
    const clr_env *base = self->base->env;
    clr_env *env = NULL;
    clr_launch *launch = NULL;
    clrec_error error;
    if (clr_env_create(base->op, json_object_get(item, "shape"), base->hw, &env, &error) !=
            CLREC_OK ||
        clr_env_set_params(env, json_object_get(item, "params"), &error) != CLREC_OK ||
        clr_launch_create(env, &launch, &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
    if (!self->built)
        unpack(self, message, launch);
    clr_attempt attempt = {.worker = worker, .launch = launch, .build = &self->built->build};
    if (attempt.build->program) {
        provide_buffers(self, env, launch);
        try_launch(self, &attempt, clr_json_number(item, "best_ns", 0));
    } else {
        attempt.outcome = CLR_TRIAL_BUILD_FAILED;
        attempt.cause = attempt.build->cause;
        clr_text_add(&attempt.message, clr_text_string(&attempt.build->log));
    }
    clr_attempt_report(&attempt);
    clr_launch_destroy(launch);
    clr_env_destroy(env);
}

void clr_serve_sweep(clr_worker *worker, const clr_message *message)
{
    const json_t *items = json_object_get(message->head, "items");
    /* The first launch of a binary may have to load it, so there is always one before any counts.
     */
    sweep self = {.worker = worker, .head = message->head, .warm_up_ns = 1};
    for (; worker->item < json_array_size(items); worker->item++)
        serve_item(&self, message, json_array_get(items, worker->item));
    clr_worker_unlock(worker);
    free(self.blobs);
    clr_worker_send(worker, json_pack("{ss}", "type", "done"), NULL, 0);
}
