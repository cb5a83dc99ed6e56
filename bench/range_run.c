/*
 * Serves many shapes from one store in one process, without compiling, for range.py. Each is
 * checked against the reference and timed as `clrecords run` does it, which would open a context
 * for each.
 *
 *     build/tests/bench_range_run DEVICE STORE NAME < SHAPES     a JSON object a line, in and out
 */
#include "probe/device/find.h"
#include "records/base/clock.h"
#include "records/device/program.h"
#include "records/load/plan.h"
#include "support/base/alloc.h"
#include "tuner/measure/reference_output.h"
#include "tuner/measure/samples.h"
#include "tuner/measure/timer.h"

#include <stdio.h>
#include <stdlib.h>

static const int64_t WARM_UP_NS = 20 * CLR_NS_PER_MS;

typedef struct server {
    clr_device_context device;
    clrec_store *store;
    clrec_plan *plan;
    cl_program reference;
    clr_digest reference_key;
} server;

static clrec_error error;

static void must(clrec_status status)
{
    if (status != CLREC_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static clrec_status choose(server *self, const char *name, json_t *shape)
{
    clrec_dim dims[16];
    size_t count = 0;
    const char *variable;
    json_t *value;
    json_object_foreach (shape, variable, value)
        if (count < CLR_COUNT(dims))
            dims[count++] = (clrec_dim){variable, json_integer_value(value)};
    clrec_options options = CLREC_OPTIONS_INIT;
    options.flags = CLREC_NO_COMPILE;
    return self->plan ? clrec_plan_reshape(self->plan, dims, count, &error)
                      : clrec_plan_create(self->store, self->device.context, self->device.device,
                                          name, dims, count, &options, &self->plan, &error);
}

static void run_reference(server *self, clr_dataset *dataset)
{
    clr_launch *launch = NULL;
    clr_variant variant;
    must(clr_launch_create_reference(dataset->env, &launch, &error));
    if (!clr_digest_equal(&launch->build_key, &self->reference_key)) {
        char *source = clr_must(clr_launch_source(launch));
        must(clr_program_from_source(self->device.context, self->device.device, source,
                                     launch->pipeline->options, &self->reference, NULL, &error));
        self->reference_key = launch->build_key;
        free(source);
    }
    must(clr_variant_create(&variant, launch, self->reference, &error));
    must(clr_dataset_adopt(dataset, &self->device, &variant, false, &error));
    clr_variant_clear(&variant);
    clr_launch_destroy(launch);
}

static bool is_right(server *self, clr_test_buffers *buffers)
{
    for (const clr_guarded_memory *at = buffers->memories; at < buffers->memories + buffers->count;
         at++)
        if (at->object)
            must(clrec_plan_set_mem(self->plan, at->data->arg->name, at->object, &error));
    must(clr_test_buffers_reset(buffers, &error));
    must(clrec_plan_enqueue(self->plan, self->device.queue, 0, NULL, NULL, &error));
    clr_check_result verdict;
    clr_text why = {0};
    must(clr_test_buffers_check(buffers, &verdict, &why, NULL, &error));
    clr_text_free(&why);
    return verdict == CLR_RIGHT;
}

static double time_ns(const server *self, clr_test_buffers *buffers)
{
    const clr_launch *launch = clr_plan_launch(self->plan);
    clr_variant variant = {.launch = launch,
                           .kernels = clr_alloc(launch->step_count, sizeof(cl_kernel))};
    clr_samples samples = {0};
    for (size_t i = 0; i < launch->step_count; i++)
        variant.kernels[i] = clrec_plan_step(self->plan, i)->kernel;
    for (int64_t warm_ns = clr_now_ns() + WARM_UP_NS; !clr_samples_suffice(&samples, 0);) {
        must(clr_run_sample(buffers, &variant, &samples.launches, &error));
        if (clr_now_ns() > warm_ns)
            clr_samples_add(&samples, (double)variant.estimate_ns);
    }
    free(variant.kernels);
    return clr_samples_estimate(&samples).median;
}

static json_t *serve(server *self)
{
    clr_dataset dataset;
    clr_test_buffers buffers;
    must(clr_dataset_init(&dataset, clr_plan_env(self->plan), &error));
    unsigned char *block = clr_alloc(1, dataset.block_bytes);
    clr_dataset_place(&dataset, block);
    must(clr_dataset_fill(&dataset, NULL, &error));
    run_reference(self, &dataset);
    must(clr_test_buffers_init(&buffers, &self->device, &dataset, false, &error));
    bool correct = is_right(self, &buffers);
    json_t *result = json_pack("{sbsfsO}", "correct", correct, "time_ns", time_ns(self, &buffers),
                               "params", clr_plan_record(self->plan)->params);
    clr_test_buffers_clear(&buffers);
    clr_dataset_clear(&dataset);
    free(block);
    return result;
}

int main(int argc, char **argv)
{
    server self = {0};
    clr_device device;
    if (argc != 4)
        return fputs("Usage: bench_range_run DEVICE STORE NAME < SHAPES\n", stderr), 2;
    must(clr_device_find(argv[1], &device, &error));
    must(clr_device_context_open(&self.device, &device, &error));
    must(clrec_store_open(argv[2], &self.store, &error));
    for (json_t *shape; (shape = json_loadf(stdin, JSON_DISABLE_EOF_CHECK, NULL));) {
        json_t *result = choose(&self, argv[3], shape) == CLREC_OK
                             ? serve(&self)
                             : json_pack("{sbss}", "correct", false, "error", error.message);
        json_dumpf(result, stdout, JSON_COMPACT);
        putchar('\n');
        fflush(stdout);
        json_decref(result);
        json_decref(shape);
    }
    return 0;
}
