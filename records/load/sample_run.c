#include "records/load/sample_run.h"

#include "records/base/json.h"
#include "records/load/image_object.h"
#include "records/op/fill.h"
#include "records/op/output_sample.h"

#include <stdlib.h>

typedef struct sample_run {
    /* A copy of the plan that borrows its code, and has its own shape and bindings. */
    clrec_plan scratch;
    cl_command_queue queue;
    const json_t *sample;
    uint32_t input_checksum;
} sample_run;

/* The variant of `current` at its record's shape. */
static clrec_status launch_at_tuned_shape(const clr_candidate *current, clr_candidate *tuned,
                                          clrec_error *error)
{
    CLR_TRY(clr_env_create(current->launch->op, current->record.shape, current->env->hw,
                           &tuned->env, error));
    CLR_TRY(clr_env_set_params(tuned->env, current->record.params, error));
    CLR_TRY(clr_launch_create(tuned->env, &tuned->launch, error));
    if (!clr_digest_equal(&tuned->launch->build_key, &current->launch->build_key))
        return clr_fail(
            error, CLREC_NOT_FOUND,
            "this shape's code has defines that were never tuned, so no sample fits it");
    return CLREC_OK;
}

static clrec_status set_up_scratch(const clrec_plan *plan, clrec_plan *scratch, clrec_error *error)
{
    clr_code *code = plan->current->code;
    clr_candidate tuned = {0};
    clrec_status status = launch_at_tuned_shape(&plan->current->candidate, &tuned, error);
    if (status == CLREC_OK)
        status = clr_code_add_kernels(code, tuned.launch, plan->loader.device, error);
    if (status == CLREC_OK)
        status = clr_shape_plan_create(&tuned, code, "", &scratch->current, error);
    clr_candidate_clear(&tuned);
    CLR_TRY(status);
    return clr_plan_attach_bindings(scratch, scratch->current) ? CLREC_OK : clr_fail_memory(error);
}

static clrec_status fill_input(sample_run *self, const clr_arg *arg, unsigned char *data,
                               size_t bytes, clrec_error *error)
{
    clr_text blob = {0};
    clrec_status status = CLREC_OK;
    if (arg->fill.kind == CLR_FILL_BLOB)
        status = clr_store_get_blob(self->scratch.loader.store, &arg->fill.blob, &blob, error);
    if (status == CLREC_NOT_FOUND)
        clr_error_set(error, status,
                      "the test data of '%s' is a file that this store lacks; for a bundle, export "
                      "with --test-data or embed with TEST_DATA",
                      arg->name);
    const clr_fill_task task = {
        self->scratch.current->candidate.env, arg, &arg->fill, &blob, CLR_DRAW_USUAL, bytes, NULL};
    if (status == CLREC_OK)
        status = clr_fill_write(&task, data, error);
    if (status == CLREC_OK)
        self->input_checksum = clr_input_checksum(self->input_checksum, data, bytes);
    clr_text_free(&blob);
    return status;
}

static clrec_status make_memory(sample_run *self, const clr_arg *arg, const clr_launch_arg *sized,
                                unsigned char *data, clrec_error *error)
{
    cl_context context = self->scratch.loader.context;
    cl_mem_flags flags = CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR;
    cl_int code = CL_SUCCESS;
    cl_mem memory = arg->kind == CLR_ARG_IMAGE
                        ? clr_image_create(context, flags, arg, sized, data, &code)
                        : clCreateBuffer(context, flags, sized->bytes, data, &code);
    if (!memory)
        return clr_fail_cl(error, code, "making %zu bytes of test data for '%s'", sized->bytes,
                           arg->name);
    clrec_status status = clrec_plan_set_mem(&self->scratch, arg->name, memory, error);
    clReleaseMemObject(memory);
    return status;
}

static clrec_status upload(sample_run *self, size_t index, unsigned char *data, clrec_error *error)
{
    const clr_launch *launch = self->scratch.current->candidate.launch;
    const clr_arg *arg = &launch->op->args[index];
    if (arg->access == CLR_OUT)
        clr_pattern_fill(data, launch->args[index].bytes, CLR_POISON, 0);
    else
        CLR_TRY(fill_input(self, arg, data, launch->args[index].bytes, error));
    return make_memory(self, arg, &launch->args[index], data, error);
}

static clrec_status compare(sample_run *self, size_t index, unsigned char *data, clrec_error *error)
{
    const clr_shape_plan *tuned = self->scratch.current;
    const clr_arg *arg = &tuned->candidate.launch->op->args[index];
    const clr_launch_arg *sized = &tuned->candidate.launch->args[index];
    cl_mem memory = tuned->bindings[index]->given.handle;
    const size_t origin[3] = {0}, region[3] = {sized->width, sized->height, sized->depth};
    cl_int code = arg->kind == CLR_ARG_IMAGE
                      ? clEnqueueReadImage(self->queue, memory, CL_TRUE, origin, region, 0, 0, data,
                                           0, NULL, NULL)
                      : clEnqueueReadBuffer(self->queue, memory, CL_TRUE, 0, sized->bytes, data, 0,
                                            NULL, NULL);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "reading '%s'", arg->name);
    return clr_output_sample_compare(
        json_object_get(json_object_get(self->sample, "outputs"), arg->name),
        (uint64_t)clr_json_int(self->sample, "seed", 0), &(clr_output){arg, data, sized->bytes},
        error);
}

typedef clrec_status (*data_visitor)(sample_run *self, size_t index, unsigned char *data,
                                     clrec_error *error);

/* The host holds one argument's data at a time, since a phone has little memory. */
static clrec_status visit_data(sample_run *self, bool only_outputs, data_visitor visit,
                               clrec_error *error)
{
    const clr_launch *launch = self->scratch.current->candidate.launch;
    for (size_t i = 0; i < launch->op->arg_count; i++) {
        const clr_arg *arg = &launch->op->args[i];
        if (!clr_arg_kind_is_memory(arg->kind) || arg->access == CLR_TEMP ||
            !launch->args[i].bytes || (only_outputs && arg->access == CLR_IN))
            continue;
        unsigned char *data = malloc(launch->args[i].bytes);
        clrec_status status = data ? visit(self, i, data, error) : clr_fail_memory(error);
        free(data);
        CLR_TRY(status);
    }
    return CLREC_OK;
}

/* These arguments and sizes were accepted in tuning, so such a refusal shows another kernel. */
static bool blames_code(cl_int code)
{
    return code == CL_INVALID_ARG_INDEX || code == CL_INVALID_ARG_SIZE ||
           code == CL_INVALID_ARG_VALUE || code == CL_INVALID_KERNEL_ARGS ||
           code == CL_INVALID_WORK_GROUP_SIZE || code == CL_INVALID_PROGRAM_EXECUTABLE;
}

static clrec_status launch_and_wait(sample_run *self, clrec_error *error)
{
    clrec_status status = clrec_plan_enqueue(&self->scratch, self->queue, 0, NULL, NULL, error);
    /* Even after a failure: the first steps may have been enqueued. */
    cl_int code = clFinish(self->queue);
    if (status == CLREC_OPENCL && blames_code(error->cl_code))
        return error->status = CLREC_WRONG_RESULT;
    if (status == CLREC_OK && code != CL_SUCCESS)
        return clr_fail_cl(error, code, "running the self-test");
    return status;
}

static clrec_status run(sample_run *self, const clrec_plan *plan, clrec_error *error)
{
    if (!self->sample)
        return clr_fail(error, CLREC_NOT_FOUND,
                        "the record has no sample of the right outputs; tuning it again, with a "
                        "reference, adds one");
    CLR_TRY(set_up_scratch(plan, &self->scratch, error));
    CLR_TRY(visit_data(self, false, upload, error));
    CLR_TRY(launch_and_wait(self, error));
    clrec_status status = visit_data(self, true, compare, error);
    /* A fill may read hw.*, or call a function that this machine's C library rounds otherwise. */
    if (status == CLREC_WRONG_RESULT &&
        self->input_checksum != clr_json_int(self->sample, "input_checksum", -1))
        return clr_fail(error, CLREC_NOT_FOUND,
                        "the spec's fills give other data here than where the sample was taken");
    return status;
}

clrec_status clr_sample_run(const clrec_plan *plan, cl_command_queue queue, clrec_error *error)
{
    sample_run self = {.scratch = {.name = plan->name, .loader = plan->loader},
                       .queue = queue,
                       .sample = plan->current->candidate.record.sample};
    clrec_error cause;
    clrec_status status = run(&self, plan, &cause);
    if (self.scratch.current)
        clr_shape_plan_destroy(self.scratch.current);
    clr_bindings_destroy(self.scratch.bindings);
    if (status != CLREC_OK && error)
        *error = cause;
    return status;
}
