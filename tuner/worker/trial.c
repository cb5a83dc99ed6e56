#include "tuner/worker/trial.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/compile/resource_use.h"
#include "tuner/measure/device_check.h"
#include "tuner/measure/relaunch.h"
#include "tuner/measure/timer.h"
#include "tuner/measure/undeclared_output.h"
#include "tuner/worker/launch_limit.h"
#include "tuner/worker/self_test.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * A launch that is far slower than the best is cut short. That costs a worker, and cannot tell a
 * hang from a slow variant, so the limit is generous and applies only where it saves much time.
 */
static const double CUT_TIMES_BEST = 30, MIN_CUT_NS = 2e9, MIN_SAVING_NS = 20e9;
/* An idle GPU has lowered its clocks. Samples from its first moments of work are dropped. */
static const double WAKE_NS = 20e6;
/* A longer wait for the device shows that other workers are queuing for it. */
static const int64_t QUEUING_NS = CLR_NS_PER_MS;
/*
 * Passing a GPU between processes is dear beside a small kernel's trial, so a worker keeps it this
 * long for its next items. Not so if they are slow to prepare, as where that compiles them.
 */
static const int64_t TURN_NS = 20 * CLR_NS_PER_MS, QUICK_PREPARATION_NS = CLR_NS_PER_MS;
/* With one, a race that a shared program has shown would get a second chance to pass. */
enum { CHECKS_AFTER_WRONG = 32 };

static double best_ns(const clr_attempt *attempt)
{
    return attempt->race ? attempt->test_case->best_ns : 0;
}

static bool rule_out(const clr_attempt *attempt, double one_ns, double other_ns)
{
    return clr_readings_rule_out(one_ns, other_ns, best_ns(attempt), attempt->test_case->cutoff_ns);
}

static const char *suffix_of(const clr_attempt *attempt)
{
    return attempt->suffix ? attempt->suffix : "";
}

static void fail(clr_attempt *attempt, clr_outcome outcome, clr_cause cause)
{
    attempt->outcome = outcome;
    attempt->cause = cause;
}

static void begin_launch(clr_attempt *attempt)
{
    int64_t limit_ns = attempt->worker->timeout_ns;
    double cut_ns = fmax(CUT_TIMES_BEST * best_ns(attempt), MIN_CUT_NS);
    /* Flushing the cache takes time that is not the variant's. */
    bool may_cut = best_ns(attempt) > 0 && !attempt->worker->device_context.cold_cache;
    if (may_cut && cut_ns + MIN_SAVING_NS <= (double)limit_ns)
        limit_ns = (int64_t)cut_ns;
    attempt->worker->has_launched = true;
    clr_worker_phase(attempt->worker, CLR_PHASE_LAUNCH, limit_ns);
}

static void observe(void *context, bool running)
{
    clr_attempt *attempt = context;
    clr_worker_catch_up(attempt->worker);
    if (running)
        begin_launch(attempt);
    else
        clr_worker_phase(attempt->worker, CLR_PHASE_FIRST_LAUNCH, attempt->worker->timeout_ns);
}

static clrec_status check(clr_attempt *attempt, json_t *fingerprint, clrec_error *error)
{
    clr_check_result checked;
    clr_worker_phase(attempt->worker, CLR_PHASE_LAUNCH,
                     clr_worker_setup_timeout_ns(attempt->worker));
    CLR_TRY(clr_test_buffers_check(&attempt->test_case->buffers, &checked, &attempt->message,
                                   fingerprint, error));
    if (checked != CLR_RIGHT)
        fail(attempt, CLR_TRIAL_WRONG_RESULT,
             checked == CLR_OUT_OF_BOUNDS ? CLR_CAUSE_OUT_OF_BOUNDS : CLR_CAUSE_WRONG_VALUES);
    attempt->retire = checked == CLR_OUT_OF_BOUNDS;
    return CLREC_OK;
}

/* Puts the blame for wrong values on the spec, if it has left out an output's `access`. */
static clrec_status blame_spec_if_due(clr_attempt *attempt, clr_variant *variant,
                                      clrec_error *error)
{
    const clr_arg *arg = NULL;
    if (attempt->cause == CLR_CAUSE_WRONG_VALUES)
        CLR_TRY(clr_find_undeclared_output(&attempt->test_case->buffers, variant, &arg, error));
    if (!arg)
        return CLREC_OK;
    fail(attempt, CLR_TRIAL_LAUNCH_FAILED, CLR_CAUSE_UNDECLARED_OUTPUT);
    clr_text_free(&attempt->message);
    clr_text_printf(&attempt->message,
                    "args[%zu]: the kernel writes '%s', which the spec makes an input; give it "
                    "\"access\": \"out\", \"inout\" or \"temp\"",
                    (size_t)(arg - variant->launch->op->args), arg->name);
    return CLREC_OK;
}

/* On a CPU the first launch compiles. It runs beside other builds, and its time is not used. */
static clrec_status launch_and_check(clr_attempt *attempt, clr_variant *variant, clrec_error *error)
{
    clr_worker *worker = attempt->worker;
    clr_test_buffers *buffers = &attempt->test_case->buffers;
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    /* The first flush builds a kernel, which must not count against a launch's limit. */
    if (worker->device_context.cold_cache && !worker->device_context.sweep &&
        clr_flush_device_cache(&worker->device_context, error) != CLREC_OK)
        clr_worker_give_up(worker, error);
    clrec_status status = clr_test_buffers_bind(buffers, variant, error);
    if (status != CLREC_OK && worker->has_launched &&
        clr_fault_of(variant->cause) != CLR_FAULT_SPEC)
        clr_worker_give_up(worker, error);
    CLR_TRY(status);
    if (clr_test_buffers_reset(buffers, error) != CLREC_OK)
        clr_worker_give_up(worker, error);
    const clr_launch_observer observer = {observe, attempt};
    if (!worker->device_context.is_cpu)
        begin_launch(attempt);
    CLR_TRY(
        clr_run_once(buffers, variant, worker->device_context.is_cpu ? &observer : NULL, error));
    json_decref(attempt->fingerprint);
    attempt->fingerprint = buffers->dataset->unchecked ? json_array() : NULL;
    CLR_TRY(check(attempt, attempt->fingerprint, error));
    return blame_spec_if_due(attempt, variant, error);
}

static clrec_status take_samples(clr_attempt *attempt, clr_variant *variant, double warm_up_ns,
                                 clrec_error *error)
{
    clr_samples *samples = &attempt->samples;
    int64_t began_ns = clr_now_ns();
    while (!clr_samples_suffice(samples, best_ns(attempt))) {
        bool warm = (double)(clr_now_ns() - began_ns) >= warm_up_ns;
        variant->is_behind = clr_time_is_behind((double)variant->estimate_ns, best_ns(attempt));
        begin_launch(attempt);
        CLR_TRY(clr_run_sample(&attempt->test_case->buffers, variant, &samples->launches, error));
        if (warm)
            clr_samples_add(samples, (double)variant->estimate_ns);
        /* A CPU's readings vary too much for two to be enough. */
        if (samples->count == 2 && !attempt->worker->device_context.is_cpu &&
            rule_out(attempt, samples->ns[0], samples->ns[1]))
            break;
    }
    return CLREC_OK;
}

/*
 * Whether a first launch, which both clocks have read, needs no second. A sibling's time that
 * agrees serves as one. Or it is far behind, and a second would hold up every worker.
 */
static bool needs_no_second_launch(const clr_attempt *attempt, double first_ns, bool is_bottleneck)
{
    return rule_out(attempt, first_ns, attempt->sibling_ns) ||
           (is_bottleneck && !attempt->read_twice &&
            clr_first_launch_suffices(first_ns, best_ns(attempt)));
}

static clrec_status measure(clr_attempt *attempt, clr_variant *variant, clrec_error *error)
{
    clr_worker *worker = attempt->worker;
    bool is_cpu = worker->device_context.is_cpu;
    int64_t waited_ns = worker->wait_ns;
    bool was_idle = !is_cpu && !worker->locked_ns && clr_worker_lock(worker);
    bool is_bottleneck = worker->wait_ns - waited_ns > QUEUING_NS;
    clr_worker_catch_up(worker);
    int checks = attempt->was_wrong ? CHECKS_AFTER_WRONG : 1;
    for (int i = 0; i < checks && attempt->outcome == CLR_TRIAL_OK; i++)
        CLR_TRY(launch_and_check(attempt, variant, error));
    if (attempt->outcome != CLR_TRIAL_OK || attempt->untimed)
        return CLREC_OK;
    double first_ns = (double)variant->estimate_ns;
    bool first_is_fair = !is_cpu && !was_idle && variant->clock == CLR_CLOCK_DEVICE;
    attempt->first_ns = first_is_fair ? first_ns : 0;
    if (is_cpu) {
        clr_worker_lock(worker);
        clr_worker_catch_up(worker);
    }
    clr_case *test_case = attempt->test_case;
    CLR_TRY(clr_limit_before_timing(attempt, test_case, &test_case->buffers, variant, error));
    if (attempt->outcome != CLR_TRIAL_OK)
        return CLREC_OK;
    if (first_is_fair &&
        clr_first_launch_counts(first_ns, best_ns(attempt), test_case->cutoff_ns)) {
        clr_samples_add(&attempt->samples, first_ns);
        attempt->samples.launches = 1;
        if (needs_no_second_launch(attempt, first_ns, is_bottleneck))
            return CLREC_OK;
    }
    CLR_TRY(take_samples(attempt, variant, was_idle ? WAKE_NS - first_ns : 0, error));
    attempt->host_clock = variant->clock == CLR_CLOCK_HOST;
    if (is_cpu)
        clr_worker_unlock(worker);
    /* Check again: a data race may show only after many launches. */
    return check(attempt, NULL, error);
}

/* A launch that was refused outright leaves the context as it was. */
static bool context_survived(clr_attempt *attempt, clr_cause cause)
{
    bool refused = cause == CLR_CAUSE_LAUNCH_REFUSED || cause == CLR_CAUSE_SIGNATURE_MISMATCH;
    return refused && clr_test_buffers_reset(&attempt->test_case->buffers, NULL) == CLREC_OK;
}

/* Notes the resources of a step's kernel, and returns the local memory that it declares. */
static uint64_t read_resources(clr_attempt *attempt, const clr_variant *variant, size_t step)
{
    char *name =
        clr_must(clr_format("%s%s", variant->launch->steps[step].step->kernel, suffix_of(attempt)));
    json_t *kernel = clr_kernel_resources(&attempt->worker->target, attempt->build, name,
                                          variant->kernels[step]);
    free(name);
    uint64_t local_bytes = (uint64_t)clr_json_int(kernel, CLR_LOCAL_BYTES, 0);
    if (!attempt->resources)
        attempt->resources = json_object();
    clr_resources_add(attempt->resources, kernel);
    json_decref(kernel);
    return local_bytes;
}

static bool fits_local_memory(clr_attempt *attempt, const clr_variant *variant)
{
    const clr_device_context *device_context = &attempt->worker->device_context;
    for (size_t i = 0; i < variant->launch->step_count; i++) {
        const clr_step *step = variant->launch->steps[i].step;
        uint64_t bytes = read_resources(attempt, variant, i);
        for (size_t a = 0; a < step->arg_count; a++)
            if (variant->launch->op->args[step->args[a]].kind == CLR_ARG_LOCAL)
                bytes += variant->launch->args[step->args[a]].bytes;
        /* Some drivers add a few bytes of their own, which the limit does not count. */
        if (device_context->local_mem_bytes && bytes > device_context->local_mem_bytes + 64) {
            clr_text_printf(&attempt->message,
                            "as built, "
                            "'%s' needs %llu bytes of local memory, and the device has %llu",
                            step->kernel, (unsigned long long)bytes,
                            (unsigned long long)device_context->local_mem_bytes);
            fail(attempt, CLR_TRIAL_REJECTED, CLR_CAUSE_BUILT_LIMIT);
            return false;
        }
    }
    return true;
}

/* What is slow is done without the device, which another worker may need to make the data. */
static void prepare_buffers(clr_attempt *attempt)
{
    clr_worker *worker = attempt->worker;
    clr_test_buffers *buffers = &attempt->test_case->buffers;
    if (buffers->device_context && !clr_test_buffers_should_move_check(buffers))
        return;
    clr_worker_unlock(worker);
    if (!buffers->device_context) {
        clr_case_buffers(worker, attempt->test_case);
        return;
    }
    clrec_error error;
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    if (clr_test_buffers_move_check(buffers, &error) != CLREC_OK)
        clr_worker_give_up(worker, &error);
}

static void run(clr_attempt *attempt)
{
    clr_worker *worker = attempt->worker;
    int64_t began_ns = clr_now_ns();
    bool keeps_device = false;
    clr_variant variant;
    clrec_error error;
    /* This counts as building, because Mali compiles when a kernel is created. */
    clr_worker_phase(worker, CLR_PHASE_BUILD, worker->timeout_ns);
    clrec_status status = clr_variant_create_suffixed(
        &variant, attempt->launch, attempt->build->program, suffix_of(attempt), &error);
    /* The driver may be failing, or an earlier variant spoilt it; a fresh worker will tell. */
    if (status == CLREC_OPENCL && !worker->second_try)
        clr_worker_give_up(worker, &error);
    if (status == CLREC_OPENCL)
        fail(attempt, CLR_TRIAL_BUILD_FAILED, CLR_CAUSE_COMPILE_ERROR);
    if (status == CLREC_OK && !attempt->test_case->has_no_data)
        status = clr_variant_check_signatures(&variant, &error);
    if (status == CLREC_OK && !attempt->test_case->has_no_data &&
        fits_local_memory(attempt, &variant)) {
        prepare_buffers(attempt);
        bool was_quick = clr_now_ns() - began_ns < QUICK_PREPARATION_NS;
        status = measure(attempt, &variant, &error);
        if (status == CLREC_OK)
            clr_limit_after_timing(attempt, attempt->test_case);
        attempt->retire |= status != CLREC_OK && !context_survived(attempt, variant.cause);
        keeps_device = attempt->has_next && was_quick && !worker->device_context.is_cpu &&
                       status == CLREC_OK && attempt->outcome == CLR_TRIAL_OK &&
                       clr_now_ns() - worker->locked_ns < TURN_NS;
    }
    if (!keeps_device)
        clr_worker_unlock(worker);
    if (status != CLREC_OK) {
        if (attempt->outcome != CLR_TRIAL_BUILD_FAILED)
            fail(attempt, CLR_TRIAL_LAUNCH_FAILED,
                 variant.cause == CLR_CAUSE_NONE ? CLR_CAUSE_RUN_ERROR : variant.cause);
        clr_text_add(&attempt->message, error.message);
    }
    if (!attempt->retire)
        clr_variant_clear(&variant);
}

static bool may_have_been_dropped(clr_attempt *attempt)
{
    bool untouched = false;
    clrec_error error;
    if (clr_test_buffers_look_untouched(&attempt->test_case->buffers, attempt->launch,
                                        CLR_USUAL_POISON, &untouched, &error) != CLREC_OK)
        clr_worker_give_up(attempt->worker, &error);
    return untouched;
}

/*
 * The pool looks into failures that end the worker; the others are looked into here. Wrong values
 * get no second try, because a kernel with a race would pass it. A failure in a shared program is
 * not a result yet.
 */
void clr_attempt_run(clr_attempt *attempt)
{
    const clr_attempt fresh = *attempt;
    run(attempt);
    bool refused = attempt->cause == CLR_CAUSE_LAUNCH_REFUSED;
    if (attempt->retire || attempt->worker->second_try || attempt->suffix ||
        !(refused || attempt->cause == CLR_CAUSE_WRONG_VALUES))
        return;
    clr_worker_test_device(attempt->worker);
    if (!refused && !may_have_been_dropped(attempt))
        return;
    clr_text_free(&attempt->message);
    json_decref(attempt->fingerprint);
    json_decref(attempt->resources);
    *attempt = fresh;
    run(attempt);
}

double clr_attempt_time_for_sibling_ns(const clr_attempt *attempt)
{
    double time_ns = clr_samples_estimate(&attempt->samples).median;
    bool vouches = attempt->outcome == CLR_TRIAL_OK && !attempt->suffix &&
                   rule_out(attempt, attempt->first_ns, time_ns);
    return vouches ? time_ns : 0;
}

void clr_attempt_report(clr_attempt *attempt)
{
    clr_worker *worker = attempt->worker;
    clr_estimate estimate = clr_samples_estimate(&attempt->samples);
    clr_worker_phase(worker, CLR_PHASE_SETUP, clr_worker_setup_timeout_ns(worker));
    json_t *result = json_pack(
        "{ssssss*sosIsIsIsIsIsbsbsbso*so*}", "type", "result", "outcome",
        clr_outcome_name(attempt->outcome), "cause", clr_cause_name(attempt->cause), "message",
        clr_json_text(clr_text_string(&attempt->message)), "time_ns",
        (json_int_t)llround(estimate.median), "spread_ns", (json_int_t)llround(estimate.spread),
        "launches", (json_int_t)attempt->samples.launches, "wait_ns", (json_int_t)worker->wait_ns,
        "device_ns", (json_int_t)worker->device_ns, "retire", attempt->retire, "in_build",
        !attempt->build->program, "host_clock", attempt->host_clock, "fingerprint",
        attempt->fingerprint, "resources", attempt->resources);
    clr_worker_send(worker, result, NULL, 0);
    if (attempt->retire)
        _exit(1);
    worker->wait_ns = worker->device_ns = 0;
    worker->second_try = false;
    clr_text_free(&attempt->message);
}
