#include "layer/intercept/tuned_launch.h"

#include "layer/intercept/build_state.h"
#include "layer/intercept/launch_match.h"
#include "layer/intercept/settings.h"
#include "layer/intercept/tuned_build.h"
#include "layer/intercept/tuned_rules.h"
#include "records/load/plan.h"

#include <stdlib.h>
#include <string.h>

static clr_tuned_build *find_device(clr_tuned_build *tuned, cl_device_id device)
{
    while (tuned && tuned->device != device)
        tuned = tuned->next;
    return tuned;
}

/* Two threads may both add one device. That is harmless, since the later entry hides the other. */
static clr_tuned_build *bind_rules(clr_build *build, cl_device_id device)
{
    clr_tuned_rule *rules = clr_tuned_rules_of(device);
    size_t count = 0;
    for (const clr_tuned_rule *rule = rules; rule; rule = rule->next)
        count += clr_digest_equal(&rule->build_key, &build->resolved.build_key);
    clr_tuned_build *tuned = calloc(1, sizeof *tuned + count * sizeof *tuned->rules);
    if (!tuned)
        return NULL;
    tuned->device = device;
    for (clr_tuned_rule *rule = rules; rule; rule = rule->next)
        if (clr_digest_equal(&rule->build_key, &build->resolved.build_key))
            tuned->rules[tuned->count++].rule = rule;
    tuned->next = build->tuned;
    while (!atomic_compare_exchange_weak(&build->tuned, &tuned->next, tuned))
        ;
    return tuned;
}

static clrec_status load_plan(clr_bound_rule *bound, cl_context context, cl_device_id device,
                              clrec_error *error)
{
    const clr_tuned_rule *rule = bound->rule;
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_EXACT_SHAPE;
    clrec_store *store = NULL;
    CLR_TRY(clrec_store_open(clr_layer.store_path, &store, error));
    clrec_status status = clr_plan_create(store, context, device, rule->record.name,
                                          rule->record.shape, &options, &bound->plan, error);
    clrec_store_close(store);
    CLR_TRY(status);
    if (!clr_digest_equal(&clr_plan_record(bound->plan)->document, &rule->record.document))
        return clr_fail(error, CLREC_NOT_FOUND, "the record changed while the program ran");
    for (size_t i = 0; i < rule->op->arg_count; i++)
        bound->has_temps |= rule->op->args[i].access == CLR_TEMP;
    return CLREC_OK;
}

/* Gives the plan the kernel's memory. With NULL it takes that away, so that it can be freed. */
static clrec_status set_memory(const clr_bound_rule *bound, const clr_kernel *kernel,
                               clrec_error *error)
{
    const clr_step *step = bound->rule->original->steps->step;
    for (size_t i = 0; i < step->arg_count; i++) {
        const clr_arg *arg = &bound->rule->op->args[step->args[i]];
        if (clr_arg_kind_is_memory(arg->kind))
            CLR_TRY(clrec_plan_set_mem(bound->plan, arg->name,
                                       kernel ? clr_arg_value_handle(&kernel->arg_values[i]) : NULL,
                                       error));
    }
    return CLREC_OK;
}

/* Runs share the plan's temps. Waiting for the last one could deadlock, so it is only asked. */
static bool could_overlap(const clr_bound_rule *bound, cl_command_queue queue)
{
    if (!bound->last_run)
        return false;
    cl_command_queue_properties properties = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    if (queue == bound->last_queue)
        clr_driver.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties,
                                         NULL);
    if (!(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return false;
    cl_int status = CL_QUEUED;
    clr_driver.clGetEventInfo(bound->last_run, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                              &status, NULL);
    return status > CL_COMPLETE;
}

static clrec_status prepare_plan(clr_bound_rule *bound, const clr_enqueue_call *call,
                                 const clr_kernel *kernel, cl_device_id device, clrec_error *error)
{
    if (!bound->plan && !bound->is_broken)
        bound->is_broken = load_plan(bound, kernel->program->context, device, error) != CLREC_OK;
    if (bound->is_broken)
        return CLREC_FAILED;
    if (could_overlap(bound, call->queue))
        return clr_fail(error, CLREC_FAILED, "an earlier run was still using its temps");
    CLR_TRY(set_memory(bound, kernel, error));
    return clrec_plan_prepare(bound->plan, error);
}

static clrec_status enqueue_plan(clr_bound_rule *bound, const clr_enqueue_call *call,
                                 cl_event *event, clrec_error *error)
{
    cl_event done = NULL;
    CLR_TRY(clrec_plan_enqueue(bound->plan, call->queue, call->wait_count, call->waits,
                               bound->has_temps ? &done : event, error));
    if (!done)
        return CLREC_OK;
    if (bound->last_run)
        clr_driver.clReleaseEvent(bound->last_run);
    bound->last_run = done;
    bound->last_queue = call->queue;
    if (event) {
        clr_driver.clRetainEvent(done);
        *event = done;
    }
    return CLREC_OK;
}

static bool launch_replacement(clr_bound_rule *bound, const clr_enqueue_call *call,
                               const clr_kernel *kernel, cl_device_id device, cl_event *event,
                               cl_int *code)
{
    /* A driver may run a callback inside an enqueue, which may launch again: so no waiting here. */
    if (atomic_flag_test_and_set(&bound->in_use)) {
        clr_tuned_rule_fail(bound->rule, "another thread was launching the replacement");
        return false;
    }
    clrec_error error;
    error.message[0] = '\0';
    bool is_ready = prepare_plan(bound, call, kernel, device, &error) == CLREC_OK;
    bool done = is_ready && enqueue_plan(bound, call, event, &error) == CLREC_OK;
    *code = CL_SUCCESS;
    if (!done)
        clr_tuned_rule_fail(bound->rule, error.message);
    /* An earlier step may have changed the arguments, so the original can no longer be run. */
    if (is_ready && !done && bound->rule->tuned->step_count > 1) {
        *code = error.cl_code ? error.cl_code : CL_OUT_OF_RESOURCES;
        done = true;
    }
    if (bound->plan && set_memory(bound, NULL, NULL) != CLREC_OK)
        bound->is_broken = true;
    atomic_flag_clear(&bound->in_use);
    return done;
}

static bool launch_resized(clr_tuned_rule *rule, const clr_enqueue_call *call, cl_event *event,
                           cl_int *code)
{
    const clr_launch_step *step = rule->tuned->steps;
    clr_enqueue_call resized = *call;
    resized.local = step->has_local ? step->local : NULL;
    *code = clr_enqueue(&resized, event);
    if (*code != CL_SUCCESS)
        clr_tuned_rule_fail(rule, "the driver refused the tuned local size");
    return *code == CL_SUCCESS;
}

bool clr_tuned_launch(const clr_enqueue_call *call, const clr_kernel *kernel, cl_event *event,
                      cl_int *code)
{
    clr_program *program = kernel->program;
    cl_device_id device = NULL;
    if (!program || !program->build.resolved.source ||
        clr_driver.clGetCommandQueueInfo(call->queue, CL_QUEUE_DEVICE, sizeof device, &device,
                                         NULL) != CL_SUCCESS ||
        (program->options_differ && !clr_build_is_for(&program->build, device)))
        return false;
    clr_tuned_build *tuned = find_device(program->build.tuned, device);
    if (!tuned)
        tuned = bind_rules(&program->build, device);
    clr_tuned_rule *nearest = NULL;
    for (size_t i = 0; tuned && i < tuned->count; i++) {
        clr_tuned_rule *rule = tuned->rules[i].rule;
        if (strcmp(rule->original->steps->step->kernel, kernel->name) != 0)
            continue;
        bool matches = clr_launch_matches(rule->original, call, kernel);
        nearest = matches || !nearest ? rule : nearest;
        if (matches && (rule->op->is_replacement ? launch_replacement(&tuned->rules[i], call,
                                                                      kernel, device, event, code)
                                                 : launch_resized(rule, call, event, code))) {
            clr_tuned_rule_count(rule, *code == CL_SUCCESS);
            return true;
        }
    }
    if (nearest)
        clr_tuned_rule_count(nearest, false);
    return false;
}
