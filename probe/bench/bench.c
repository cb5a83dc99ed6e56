#include "probe/bench/bench.h"

#include "probe/device/record.h"
#include "probe/matrix/proof.h"
#include "records/base/json.h"
#include "support/base/alloc.h"

const clr_benchmark clr_benchmarks[] = {
    /* Arithmetic goes first, which also raises the clocks for the others. */
    {"FP32", NULL, {"fp32_flops_per_s"}, clr_bench_fp32},
    {"FP16", "fp16_arithmetic", {"fp16_flops_per_s"}, clr_bench_fp16},
    {"FP64", "fp64", {"fp64_flops_per_s"}, clr_bench_fp64},
    {"memory", NULL, {"memory_bytes_per_s"}, clr_bench_memory},
    {"local memory", NULL, {"local_mem_bytes_per_s"}, clr_bench_local_memory},
    {"launch", NULL, {"launch_latency_ns", "launch_round_trip_ns"}, clr_bench_launch},
    {"cache", NULL, {"last_cache_bytes", "caches", "latency_curve"}, clr_bench_caches},
    /* Where local memory is only global memory, too large an array is a wild write. */
    {"local size", "local_mem_dedicated", {"usable_local_mem_bytes"}, clr_bench_local_size},
    {0},
};

/* A context can take seconds to make, so the sandbox's process keeps it between steps. */
static clr_bench_context bench;

static clrec_status open_device(const json_t *input, clrec_error *error)
{
    clr_device device;
    CLR_TRY(clr_device_at(json_object_get(input, "entry"), &device, error));
    if (bench.device.id != device.id) {
        clr_bench_close(&bench);
        CLR_TRY(clr_bench_open(&bench, &device, error));
    }
    return CLREC_OK;
}

clrec_status clr_job_prove_matrix(json_t *input, json_t **results, clrec_error *error)
{
    CLR_TRY(open_device(input, error));
    clrec_status status = clr_matrix_prove(bench.context, bench.device.id, bench.queue,
                                           json_object_get(input, "matrix"), error);
    if (status == CLREC_OK)
        *results = clr_must(json_object());
    return status;
}

clrec_status clr_job_benchmark(json_t *input, json_t **results, clrec_error *error)
{
    CLR_TRY(open_device(input, error));
    bench.hw = json_object_get(input, "hw");
    *results = clr_must(json_object());
    clrec_status status =
        clr_benchmarks[clr_json_int(input, "benchmark", 0)].run(&bench, *results, error);
    clr_bench_clear(&bench);
    if (status == CLREC_OK)
        status = clr_bench_self_test(&bench, error);
    if (status != CLREC_OK) {
        /* A failed launch can leave its context unusable. */
        clr_bench_close(&bench);
        json_decref(*results);
    }
    return status;
}
