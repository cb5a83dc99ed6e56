#include "probe/bench/context.h"

#include "probe/device/self_test.h"
#include "probe/device/timing.h"
#include "probe/facts/answers.h"
#include "records/base/clock.h"
#include "records/device/program.h"

#include <math.h>

enum { OUT_BYTES = 4096, MAX_TURNS = 1 << 20, MIN_REPEATS = 3, MAX_REPEATS = 200 };

/* Long enough to hide a launch's fixed cost, and far below any display watchdog. */
static const double LAUNCH_NS = 10e6;

clrec_status clr_bench_open(clr_bench_context *bench, const clr_device *device, clrec_error *error)
{
    cl_context context = NULL;
    CLR_TRY(clr_device_create_context(device, &context, error));
    cl_command_queue queue = NULL;
    clrec_status status = clr_timing_queue_create(context, device->id, &queue, error);
    if (status != CLREC_OK) {
        clReleaseContext(context);
        return status;
    }
    *bench = (clr_bench_context){.device = *device, .context = context, .queue = queue};
    return CLREC_OK;
}

void clr_bench_close(clr_bench_context *bench)
{
    if (bench->self_test)
        clReleaseKernel(bench->self_test);
    if (bench->context) {
        clReleaseCommandQueue(bench->queue);
        clReleaseContext(bench->context);
    }
    *bench = (clr_bench_context){0};
}

void clr_bench_clear(clr_bench_context *bench)
{
    for (size_t i = 0; i < CLR_COUNT(bench->kernels); i++)
        if (bench->kernels[i])
            clReleaseKernel(bench->kernels[i]);
    if (bench->program)
        clReleaseProgram(bench->program);
    if (bench->data)
        clReleaseMemObject(bench->data);
    if (bench->out)
        clReleaseMemObject(bench->out);
    *bench = (clr_bench_context){.device = bench->device,
                                 .context = bench->context,
                                 .queue = bench->queue,
                                 .self_test = bench->self_test};
}

clrec_status clr_bench_self_test(clr_bench_context *bench, clrec_error *error)
{
    if (!bench->self_test)
        CLR_TRY(
            clr_self_test_build(bench->context, bench->device.id, "", &bench->self_test, error));
    return clr_self_test_run(bench->context, bench->queue, bench->self_test, error);
}

bool clr_bench_is_cpu(const clr_bench_context *bench)
{
    return bench->device.type == CL_DEVICE_TYPE_CPU;
}

size_t clr_bench_affordable_bytes(const clr_bench_context *bench, size_t wanted_bytes)
{
    bool shared = clr_bench_is_cpu(bench) || clr_json_flag(bench->hw, "host_unified_memory");
    double most = fmin(clr_json_number(bench->hw, "max_alloc_bytes", 0x1p25),
                       clr_json_number(bench->hw, "global_mem_bytes", 0x1p29) / (shared ? 16 : 4));
    most = fmin(most, shared ? fmin((double)wanted_bytes, 0x1p29) : (double)wanted_bytes);
    size_t bytes = (size_t)1 << 20;
    while (2.0 * (double)bytes <= most)
        bytes *= 2;
    return bytes;
}

static clrec_status add_kernel(clr_bench_context *bench, size_t slot, const char *name,
                               clrec_error *error)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = bench->kernels[slot] = clCreateKernel(bench->program, name, &code);
    size_t most = 0;
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &bench->data);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel, 1, sizeof(cl_mem), &bench->out);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(kernel, bench->device.id, CL_KERNEL_WORK_GROUP_SIZE,
                                        sizeof most, &most, NULL);
    while (bench->group > most && bench->group > 1)
        bench->group /= 2;
    return code == CL_SUCCESS ? CLREC_OK : clr_fail_cl(error, code, "setting up a kernel");
}

clrec_status clr_bench_load(clr_bench_context *bench, const char *source, const char *options,
                            size_t data_bytes, clrec_error *error)
{
    CLR_TRY(clr_program_from_source(bench->context, bench->device.id, source, options,
                                    &bench->program, NULL, error));
    cl_int code = CL_SUCCESS;
    bench->out = clCreateBuffer(bench->context, CL_MEM_READ_WRITE, OUT_BYTES, NULL, &code);
    if (code == CL_SUCCESS && data_bytes)
        bench->data = clCreateBuffer(bench->context, CL_MEM_READ_WRITE, data_bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return clr_fail_cl(error, code, "clCreateBuffer");
    bench->group = clr_bench_is_cpu(bench) ? 64 : 256;
    CLR_TRY(add_kernel(bench, 0, "measured", error));
    return data_bytes ? add_kernel(bench, 1, "prepare", error) : CLREC_OK;
}

clrec_status clr_bench_run(clr_bench_context *bench, clr_bench_launch_size launch,
                           clr_bench_times *times, clrec_error *error)
{
    cl_kernel kernel = bench->kernels[launch.prepare];
    size_t global = launch.groups * launch.group;
    cl_event event = NULL;
    cl_int code = clSetKernelArg(kernel, 2, sizeof launch.count, &launch.count);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel, 3, sizeof launch.other, &launch.other);
    int64_t began_ns = clr_now_ns();
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(bench->queue, kernel, 1, NULL, &global, &launch.group, 0,
                                      NULL, &event);
    if (code == CL_SUCCESS)
        code = clWaitForEvents(1, &event);
    clr_reading reading = {.host_ns = clr_now_ns() - began_ns};
    *times = (clr_bench_times){.run_ns = (double)reading.host_ns};
    if (code == CL_SUCCESS) {
        clr_reading_add(&reading, event, event);
        if (clr_reading_is_confirmed(&reading, bench->queue))
            *times = (clr_bench_times){(double)reading.wait_ns, (double)reading.run_ns};
    }
    if (event)
        clReleaseEvent(event);
    return code == CL_SUCCESS ? CLREC_OK : clr_fail_cl(error, code, "launching a kernel");
}

clrec_status clr_bench_best_ns(clr_bench_context *bench, clr_bench_launch_size launch,
                               double *best_ns, clrec_error *error)
{
    int64_t end_ns = clr_now_ns() + CLR_NS_PER_S / 8;
    *best_ns = INFINITY;
    for (int i = 0; i < MIN_REPEATS || (i < MAX_REPEATS && clr_now_ns() < end_ns); i++) {
        clr_bench_times times;
        CLR_TRY(clr_bench_run(bench, launch, &times, error));
        *best_ns = fmin(*best_ns, times.run_ns);
    }
    return CLREC_OK;
}

clrec_status clr_bench_iterations_per_s(clr_bench_context *bench, double *rate, clrec_error *error)
{
    /* The same number of groups for every compute unit, so that none idles at the end. */
    size_t units = (size_t)fmax(1, clr_json_number(bench->hw, "compute_units", 1));
    clr_bench_launch_size launch = {
        .groups = units * 32, .group = bench->group, .count = 1, .other = 2};
    clr_bench_times times;
    /* The first launch may compile. */
    CLR_TRY(clr_bench_run(bench, launch, &times, error));
    for (;;) {
        CLR_TRY(clr_bench_run(bench, launch, &times, error));
        if (times.run_ns >= LAUNCH_NS || launch.count >= MAX_TURNS)
            break;
        launch.count *= times.run_ns < LAUNCH_NS / 8 ? 4 : 2;
    }
    double best_ns;
    CLR_TRY(clr_bench_best_ns(bench, launch, &best_ns, error));
    *rate = (double)(launch.groups * launch.group) * launch.count / best_ns * 1e9;
    return CLREC_OK;
}

void clr_put_measured(json_t *object, const char *key, double value)
{
    clr_put(object, key, value > 0 && value < 0x1p63 ? json_integer(llround(value)) : json_null());
}
