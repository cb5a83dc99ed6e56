/*
 * The OpenCL objects and timing loops that the micro-benchmarks share: a context, a queue, one
 * program at a time and two buffers. A benchmark loads its source and times launches of it, and
 * clr_job_benchmark releases what was loaded. This calls the driver, so it runs only in a sandbox.
 */
#ifndef CLR_PROBE_BENCH_CONTEXT_H
#define CLR_PROBE_BENCH_CONTEXT_H

#include "probe/device/device.h"

#include <jansson.h>
#include <stdbool.h>

/* Every kernel takes (global T *data, global T *out, uint count, uint other). */
typedef struct clr_bench_context {
    clr_device device;
    const json_t *hw;
    cl_context context;
    cl_command_queue queue;
    cl_kernel self_test; /* built at its first use */
    cl_program program;
    cl_kernel kernels[2]; /* "measured", and "prepare" if there is data */
    cl_mem data, out;
    size_t group; /* a work-group size that both kernels can have; a power of two */
} clr_bench_context;

typedef struct clr_bench_launch_size {
    bool prepare; /* run "prepare" and not "measured" */
    size_t groups, group;
    cl_uint count, other;
} clr_bench_launch_size;

typedef struct clr_bench_times {
    double wait_ns, run_ns; /* from queued to started, and from started to ended */
} clr_bench_times;

CLR_CHECKED clrec_status clr_bench_open(clr_bench_context *bench, const clr_device *device,
                                        clrec_error *error);
void clr_bench_close(clr_bench_context *bench);

/* Builds the kernels and makes the buffers. Without `data_bytes`, `data` is NULL. */
CLR_CHECKED clrec_status clr_bench_load(clr_bench_context *bench, const char *source,
                                        const char *options, size_t data_bytes, clrec_error *error);
/* Releases what clr_bench_load made. */
void clr_bench_clear(clr_bench_context *bench);

/* Fails if the device does not execute kernels. A benchmark's own have no results to check. */
CLR_CHECKED clrec_status clr_bench_self_test(clr_bench_context *bench, clrec_error *error);

bool clr_bench_is_cpu(const clr_bench_context *bench);

/* The largest power of two up to `wanted_bytes` that is safe to allocate on this device. */
size_t clr_bench_affordable_bytes(const clr_bench_context *bench, size_t wanted_bytes);

/* Launches once and waits. Without a device time to trust, run_ns is the host's and wait_ns 0. */
CLR_CHECKED clrec_status clr_bench_run(clr_bench_context *bench, clr_bench_launch_size launch,
                                       clr_bench_times *times, clrec_error *error);

/* The shortest time of launches repeated for an eighth of a second. */
CLR_CHECKED clrec_status clr_bench_best_ns(clr_bench_context *bench, clr_bench_launch_size launch,
                                           double *best_ns, clrec_error *error);

/* For a kernel that loops `count` times: the peak iterations a second, over all work-items. */
CLR_CHECKED clrec_status clr_bench_iterations_per_s(clr_bench_context *bench, double *rate,
                                                    clrec_error *error);

/* Stores a measurement as a whole number. */
void clr_put_measured(json_t *object, const char *key, double value);

#endif
