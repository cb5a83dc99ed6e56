/* --bench: what drivers do not tell. Each benchmark is a step of its own, and fails alone. */
#ifndef CLR_PROBE_BENCH_BENCH_H
#define CLR_PROBE_BENCH_BENCH_H

#include "probe/bench/context.h"

typedef struct clr_benchmark {
    const char *name;    /* for messages; NULL ends the table */
    const char *needs;   /* a flag of hw.json, or NULL */
    const char *keys[4]; /* what it adds to "bench"; null there if it does not run */
    clrec_status (*run)(clr_bench_context *bench, json_t *results, clrec_error *error);
} clr_benchmark;

extern const clr_benchmark clr_benchmarks[];

/* A sandbox job. The input is {"entry": a row of clr_listing, "hw": hw.json, "benchmark": row}. */
clrec_status clr_job_benchmark(json_t *input, json_t **results, clrec_error *error);

clrec_status clr_bench_memory(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_local_memory(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_fp32(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_fp16(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_fp64(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_launch(clr_bench_context *bench, json_t *results, clrec_error *error);
clrec_status clr_bench_caches(clr_bench_context *bench, json_t *results, clrec_error *error);

#endif
