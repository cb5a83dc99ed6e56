#include "probe/bench/bench.h"

#include "records/base/clock.h"

#include <stdlib.h>

static const char SOURCE[] =
    "__kernel void measured(__global uint *data, __global uint *out, uint count, uint other)\n"
    "{\n"
    "    if (count)\n"
    "        *out = other;\n"
    "}\n";

enum { LAUNCHES = 201 };

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[LAUNCHES])
{
    qsort(values, LAUNCHES, sizeof *values, ascending);
    return values[LAUNCHES / 2];
}

clrec_status clr_bench_launch(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    CLR_TRY(clr_bench_load(bench, SOURCE, "", 0, error));
    double waits_ns[LAUNCHES];
    double trips_ns[LAUNCHES];
    for (size_t i = 0; i < LAUNCHES; i++) {
        clr_bench_times times;
        int64_t start_ns = clr_now_ns();
        CLR_TRY(
            clr_bench_run(bench, (clr_bench_launch_size){.groups = 1, .group = 1}, &times, error));
        trips_ns[i] = (double)(clr_now_ns() - start_ns);
        waits_ns[i] = times.wait_ns;
    }
    clr_put_measured(results, "launch_latency_ns", median(waits_ns));
    clr_put_measured(results, "launch_round_trip_ns", median(trips_ns));
    return CLREC_OK;
}
