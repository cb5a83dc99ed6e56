#include "tuner/inspect/deployed.h"

#include "probe/device/self_test.h"
#include "records/base/clock.h"
#include "records/base/json.h"
#include "records/load/plan.h"
#include "support/base/alloc.h"
#include "tuner/compile/compiler.h"
#include "tuner/inspect/refute_plan.h"
#include "tuner/inspect/verify_plan.h"
#include "tuner/measure/reference_output.h"
#include "tuner/measure/samples.h"

#include <stdlib.h>

static const int64_t WARM_UP_NS = 50 * CLR_NS_PER_MS;

typedef struct deployment {
    clr_device_context device_context;
    clrec_store *store;
    clrec_plan *plan;
    clr_dataset dataset;
    unsigned char *block;
    clr_test_buffers buffers;
    int64_t load_ns, first_launch_ns;
    clr_samples samples;
    bool host_clock;
    bool checked; /* there was a reference to check against */
    clr_check_result verdict;
    clr_text why;
} deployment;

static clrec_status load(deployment *self, const json_t *request, clrec_error *error)
{
    static const struct {
        const char *option;
        uint64_t flag;
    } flags[] = {{"no-compile", CLREC_NO_COMPILE},
                 {"native-only", CLREC_NATIVE_ONLY},
                 {"similar-device", CLREC_ALLOW_SIMILAR_DEVICE},
                 {"exact-shape", CLREC_EXACT_SHAPE},
                 {"allow-unverified", CLREC_ALLOW_UNVERIFIED}};
    clrec_options options = CLREC_OPTIONS_INIT;
    options.cache_path = clr_json_string(request, "cache", NULL);
    for (size_t i = 0; i < CLR_COUNT(flags); i++)
        options.flags |= clr_json_flag(request, flags[i].option) ? flags[i].flag : 0;
    clr_device device;
    CLR_TRY(clr_device_find(clr_json_string(request, "device", NULL), &device, error));
    CLR_TRY(clr_device_context_open(&self->device_context, &device, error));
    int64_t began_ns = clr_now_ns();
    CLR_TRY(clrec_store_open(clr_json_string(request, "store", ""), &self->store, error));
    CLR_TRY(clr_plan_create(
        self->store, self->device_context.context, device.id, clr_json_string(request, "name", ""),
        json_array_get(json_object_get(request, "shape"), 0), &options, &self->plan, error));
    self->load_ns = clr_now_ns() - began_ns;
    if (json_object_get(clr_plan_record(self->plan)->notes, "module"))
        return clr_fail(
            error, CLREC_BAD_INPUT,
            "the record loads, but a TVM module or a learned program has no work sizes");
    return CLREC_OK;
}

static clrec_status fill_data(deployment *self, clrec_error *error)
{
    const clr_op *op = clr_plan_launch(self->plan)->op;
    CLR_TRY(clr_dataset_init(&self->dataset, clr_plan_env(self->plan), error));
    self->block = calloc(self->dataset.block_bytes + 1, 1);
    if (!self->block)
        return clr_fail_memory(error);
    clr_dataset_place(&self->dataset, self->block);
    clr_text *blobs = clr_alloc(op->blob_count, sizeof *blobs);
    clrec_status status = CLREC_OK;
    for (size_t i = 0; i < op->blob_count && status == CLREC_OK; i++)
        status = clr_store_get_blob(clr_plan_store(self->plan), &op->blobs[i], &blobs[i], error);
    if (status == CLREC_OK)
        status = clr_dataset_fill(&self->dataset, blobs, error);
    for (size_t i = 0; i < op->blob_count; i++)
        clr_text_free(&blobs[i]);
    free(blobs);
    return status;
}

static clrec_status bind_data(deployment *self, clrec_error *error)
{
    CLR_TRY(
        clr_test_buffers_init(&self->buffers, &self->device_context, &self->dataset, false, error));
    for (size_t i = 0; i < self->buffers.count; i++) {
        const clr_guarded_memory *memory = &self->buffers.memories[i];
        if (memory->object)
            CLR_TRY(clrec_plan_set_mem(self->plan, memory->data->arg->name, memory->object, error));
    }
    return CLREC_OK;
}

static clrec_status launch(deployment *self, int64_t *wall_ns, clrec_error *error)
{
    CLR_TRY(clr_test_buffers_reset(&self->buffers, error));
    int64_t began_ns = clr_now_ns();
    CLR_TRY(clrec_plan_enqueue(self->plan, self->device_context.queue, 0, NULL, NULL, error));
    CLR_TRY_CL(error, clFinish, self->device_context.queue);
    *wall_ns = clr_now_ns() - began_ns;
    return CLREC_OK;
}

static clrec_status take_time(deployment *self, clrec_error *error)
{
    const clr_launch *steps = clr_plan_launch(self->plan);
    clr_variant variant = {.launch = steps,
                           .kernels = clr_alloc(steps->step_count, sizeof(cl_kernel))};
    for (size_t i = 0; i < steps->step_count; i++)
        variant.kernels[i] = clrec_plan_step(self->plan, i)->kernel;
    int64_t warm_ns = clr_now_ns() + WARM_UP_NS;
    clrec_status status = CLREC_OK;
    while (status == CLREC_OK && !clr_samples_suffice(&self->samples, 0)) {
        status = clr_run_sample(&self->buffers, &variant, &self->samples.launches, error);
        if (clr_now_ns() > warm_ns)
            clr_samples_add(&self->samples, (double)variant.estimate_ns);
    }
    self->host_clock = variant.clock == CLR_CLOCK_HOST;
    free(variant.kernels);
    return status;
}

/*
 * Leaves *trusted NULL if there is nothing to check this variant against. An unverified binary is
 * always checked, if only against a build of the same variant that is made here.
 */
static clrec_status find_trusted(deployment *self, clr_launch **trusted, clrec_error *error)
{
    clr_env *env = clr_plan_env(self->plan);
    if (env->op->reference_kind == CLR_REFERENCE_KERNEL ||
        env->op->reference_kind == CLR_REFERENCE_VARIANT)
        return clr_launch_create_reference(env, trusted, error);
    const clr_record *record = clr_plan_record(self->plan);
    const json_t *reference_variant = json_object_get(record->notes, "anchor");
    if (!reference_variant || json_equal(reference_variant, record->params) ||
        !clrec_plan_info(self->plan)->exact_shape) {
        if (!clr_plan_unverified_binary(self->plan) ||
            env->op->reference_kind == CLR_REFERENCE_EXPECT)
            return CLREC_OK;
        reference_variant = record->params;
    }
    CLR_TRY(clr_env_set_params(env, reference_variant, error));
    return clr_launch_create(env, trusted, error);
}

static clrec_status adopt(deployment *self, const clr_launch *trusted, clrec_error *error)
{
    clr_compile_target target;
    CLR_TRY(clr_compile_target_of(self->device_context.context, self->device_context.device,
                                  &target, error));
    clr_build_unit unit = clr_build_unit_of(trusted, false);
    clr_compilation build;
    clr_variant variant = {0};
    clrec_status status = clr_compile_program(&target, &unit, &build, error);
    if (status == CLREC_OK)
        status = clr_variant_create(&variant, trusted, build.program, error);
    if (status == CLREC_OK)
        status = clr_dataset_adopt(&self->dataset, &self->device_context, &variant, false, error);
    if (status != CLREC_OK)
        clr_error_prefix(error, "the reference");
    clr_variant_clear(&variant);
    clr_compilation_clear(&build);
    clr_build_unit_clear(&unit);
    return status;
}

static clrec_status check(deployment *self, clrec_error *error)
{
    clr_launch *trusted = NULL;
    CLR_TRY(find_trusted(self, &trusted, error));
    self->checked = trusted || self->dataset.env->op->reference_kind == CLR_REFERENCE_EXPECT;
    clrec_status status = trusted ? adopt(self, trusted, error) : CLREC_OK;
    clr_launch_destroy(trusted);
    CLR_TRY(status);
    self->dataset.unchecked = !self->checked;
    int64_t wall_ns;
    CLR_TRY(launch(self, &wall_ns, error));
    return clr_test_buffers_check(&self->buffers, &self->verdict, &self->why, NULL, error);
}

/* Fails if the device cannot run a trivial kernel. One that cannot build it shows nothing. */
static clrec_status test_device(const clr_device_context *device_context, clrec_error *error)
{
    cl_kernel kernel = NULL;
    if (clr_self_test_build(device_context->context, device_context->device, "", &kernel, NULL) !=
        CLREC_OK)
        return CLREC_OK;
    return clr_self_test_run(device_context->context, device_context->queue, kernel, error);
}

static clrec_status exercise(deployment *self, const json_t *request, clrec_error *error)
{
    CLR_TRY(load(self, request, error));
    CLR_TRY(fill_data(self, error));
    CLR_TRY(bind_data(self, error));
    CLR_TRY(launch(self, &self->first_launch_ns, error));
    CLR_TRY(take_time(self, error));
    clrec_status status = check(self, error);
    if (status == CLREC_BAD_INPUT || self->verdict != CLR_RIGHT)
        CLR_TRY(test_device(&self->device_context, error));
    return status;
}

static json_t *describe(const deployment *self)
{
    const clrec_info *info = clrec_plan_info(self->plan);
    const clr_record *record = clr_plan_record(self->plan);
    clr_estimate time = clr_samples_estimate(&self->samples);
    bool wrong = self->verdict != CLR_RIGHT;
    return clr_must(json_pack(
        "{sssOsOsosssssosIsIsIsIsbsoso}", "name", info->name, "shape", self->dataset.env->shape,
        "params", record->params, "steps", clr_launch_steps_json(clr_plan_launch(self->plan)),
        "loaded_from", info->compiled ? "source" : "binary", "origin",
        clrec_origin_name(info->origin), "reason", clr_json_text(info->reason), "load_ns",
        (json_int_t)self->load_ns, "first_launch_ns", (json_int_t)self->first_launch_ns, "time_ns",
        (json_int_t)time.median, "spread_ns", (json_int_t)time.spread, "host_clock",
        self->host_clock, "correct", wrong || self->checked ? json_boolean(!wrong) : json_null(),
        "mismatch", clr_json_text(wrong ? clr_text_string(&self->why) : NULL)));
}

clrec_status clr_run_deployed(json_t *request, json_t **report, clrec_error *error)
{
    /* Nothing is released: the process ends here, and some drivers crash as they are let go. */
    static deployment self;
    clrec_status status = exercise(&self, request, error);
    if (status == CLREC_OK)
        *report = describe(&self);
    if (status == CLREC_OK && self.verdict != CLR_RIGHT)
        clr_refute_plan(self.plan, self.device_context.device, clr_text_string(&self.why), *report);
    else if (status == CLREC_OK)
        clr_verify_plan(self.plan, self.device_context.device, *report);
    return status;
}
