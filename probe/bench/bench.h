/*
 * The micro-benchmarks behind `clprobe --bench`, which measure what drivers do not report:
 * arithmetic rates, bandwidths, launch latency and cache sizes.
 *
 * clr_probe runs each row of clr_benchmarks as a sandbox job of its own, so one that fails costs
 * only its own keys. To add a benchmark, write its function and add a row.
 *
 * Rates are the best of repeated launches. Arithmetic uses independent multiply-add chains and no
 * matrix cores. Memory bandwidth reads up to 2 GiB, or 512 MiB where the host shares the memory;
 * local memory is read as 16-byte vectors without bank conflicts. Launch times are an empty
 * kernel's medians. Caches come from the latency of dependent loads on one compute unit, over 4 KiB
 * to 512 MiB or for 3 s, and their sizes are right to one step of that sweep: 25%, or 50% above 128
 * MiB.
 */
#ifndef CLR_PROBE_BENCH_BENCH_H
#define CLR_PROBE_BENCH_BENCH_H

#include "probe/bench/context.h"

typedef struct clr_benchmark {
    const char *name;    /* for messages; NULL ends the table */
    const char *needs;   /* a flag of hw.json that must be true, or NULL */
    const char *keys[4]; /* what it adds to "bench"; null there if it does not run */
    clrec_status (*run)(clr_bench_context *bench, json_t *results, clrec_error *error);
} clr_benchmark;

extern const clr_benchmark clr_benchmarks[];

/* A sandbox job. The input is {"entry": a row of clr_listing, "hw": hw.json, "benchmark": row}. */
clrec_status clr_job_benchmark(json_t *input, json_t **results, clrec_error *error);

/* A sandbox job that fails unless a tile comes out right. The input is {"entry", "matrix"}. */
clrec_status clr_job_prove_matrix(json_t *input, json_t **results, clrec_error *error);

clrec_status clr_bench_local_size(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_memory(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_local_memory(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_fp32(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_fp16(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_fp64(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_launch(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_caches(clr_bench_context *bench, json_t *results, clrec_error *error);

#endif
