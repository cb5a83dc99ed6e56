/* The largest local array that a kernel can declare and use, which need not be what is reported. */
#include "probe/bench/bench.h"
#include "records/base/json.h"

#include <stdio.h>

enum { KIB = 1024, MAX_KIB = 1024, MAX_GROUP = 256 };

/* Each work-item counts the words that hold what another one wrote. */
static const char SOURCE[] =
    "kernel void measured(global uint *data, global uint *out, uint count, uint other) {\n"
    "    local uint words[WORDS];\n"
    "    uint id = get_local_id(0), step = get_local_size(0), right = 0;\n"
    "    for (uint i = id; i < WORDS; i += step) words[i] = i * count + 1;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (uint i = id; i < WORDS; i += step) right += words[other - i] == (other - i) * count "
    "+ 1;\n"
    "    out[id] = right;\n"
    "}\n";

/* A driver may refuse a size at the build or at the launch, or let the array wrap around. */
static bool works(clr_bench_context *bench, unsigned kib, clrec_error *error)
{
    cl_uint words = kib * KIB / (cl_uint)sizeof(cl_uint), right[MAX_GROUP] = {0}, total = 0;
    char options[32];
    snprintf(options, sizeof options, "-DWORDS=%uu", words);
    clr_bench_clear(bench);
    if (clr_bench_load(bench, SOURCE, options, 0, error) != CLREC_OK)
        return false;
    clr_bench_launch_size launch = {
        .groups = 1, .group = bench->group, .count = 3, .other = words - 1};
    clr_bench_times times;
    if (clr_bench_run(bench, launch, &times, error) != CLREC_OK)
        return false;
    cl_int code = clEnqueueReadBuffer(bench->queue, bench->out, CL_TRUE, 0,
                                      bench->group * sizeof *right, right, 0, NULL, NULL);
    for (size_t i = 0; i < bench->group; i++)
        total += right[i];
    if (code == CL_SUCCESS && total == words)
        return true;
    clr_error_set(error, CLREC_FAILED, "a local array does not keep what is written to it");
    return false;
}

clrec_status clr_bench_local_size(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    /* The expected size and the one above it settle most devices in two builds. */
    int64_t expected_kib = clr_json_int(bench->hw, "usable_local_mem_bytes", 0) / KIB;
    unsigned fits = 0, fails = MAX_KIB + 1;
    for (int64_t attempt = 0; fits + 1 < fails; attempt++) {
        int64_t guess = expected_kib + attempt;
        unsigned kib =
            attempt < 2 && guess > fits && guess < fails ? (unsigned)guess : (fits + fails) / 2;
        if (works(bench, kib, error))
            fits = kib;
        else
            fails = kib;
    }
    if (!fits)
        return clr_failure(error->status);
    clr_put_measured(results, "usable_local_mem_bytes", (double)fits * KIB);
    return CLREC_OK;
}
