/*
 * Cache sizes, from the latency of dependent loads over growing working sets. Bandwidth would not
 * do: on a large GPU the last cache is hardly faster than memory, but its latency is half.
 */
#include "probe/bench/bench.h"

#include "probe/bench/levels.h"
#include "probe/facts/answers.h"
#include "records/base/clock.h"
#include "support/base/alloc.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/*
 * A chaser is a work-item that follows pointers round a ring of `lines` cache lines. The order is
 * scrambled against prefetchers (by a full-period generator that skips values out of range), but
 * only within a block, so that address translation does not pass for a cache. Several chasers, each
 * in a warp of its own and all on one compute unit, get round a large set sooner and still see one
 * unit's latency.
 */
static const char SOURCE[] =
    "__kernel void prepare(__global uint *data, __global uint *place, uint lines, uint chasers)\n"
    "{\n"
    "    uint id = get_global_id(0), chaser = id / lines, line = id % lines;\n"
    "    if (chaser >= chasers)\n"
    "        return;\n"
    "    uint first = line / BLOCK * BLOCK, size = min((uint)BLOCK, lines - first);\n"
    "    uint mask = 0xFFFFFFFFu >> clz(size), next = line - first;\n"
    "    do\n"
    "        next = (next * 1664525u + 1013904223u) & mask;\n"
    "    while (next >= size);\n"
    "    next = next ? first + next : (first + size) % lines;\n"
    "    data[id * WORDS] = (chaser * lines + next) * WORDS;\n"
    "    if (!line)\n"
    "        place[chaser] = id * WORDS;\n"
    "}\n"
    "__kernel void measured(__global const uint *data, __global uint *place, uint eights, uint "
    "warp)\n"
    "{\n"
    "    uint id = get_local_id(0);\n"
    "    if (id % warp)\n"
    "        return;\n"
    "    uint at = place[id / warp];\n"
    "    for (uint i = 0; i < eights; i++)\n"
    "        at = data[data[data[data[data[data[data[data[at]]]]]]]];\n"
    "    place[id / warp] = at;\n"
    "}\n";

enum {
    BLOCK_BYTES = 1 << 21,
    MAX_CHASERS = 8,
    SWEEP_S = 3,
    REPEATS = 4,
    LAP_EIGHTS_PER_LAUNCH = 1 << 15
};

/* A launch starts with a cold first level, and must be long enough for that not to count. */
static const double TIMED_NS = 2e6;

typedef struct chase {
    size_t line_bytes, warp, chasers;
    double recent_ns; /* the latency to expect */
} chase;

static size_t line_bytes_of(const json_t *hw)
{
    /* AMD's drivers say 64 for every generation. */
    if (strncmp(clr_json_string(hw, "architecture", ""), "RDNA", 4) == 0)
        return 128;
    return clr_json_int(hw, "global_mem_cache_line_bytes", 0) >= 128 ? 128 : 64;
}

static clrec_status measure_point(clr_bench_context *bench, const chase *plan, clr_latency *point,
                                  clrec_error *error)
{
    size_t lines = point->bytes / plan->line_bytes;
    clr_bench_launch_size launch = {.prepare = true,
                                    .groups = (lines + bench->group - 1) / bench->group,
                                    .group = bench->group,
                                    .count = (cl_uint)(lines / plan->chasers),
                                    .other = (cl_uint)plan->chasers};
    clr_bench_times times;
    CLR_TRY(clr_bench_run(bench, launch, &times, error));
    /* Warm the caches with one lap of the ring, in launches too short for a display watchdog.
     */
    cl_uint lap = launch.count / 8 + 1;
    launch = (clr_bench_launch_size){
        .groups = 1, .group = plan->chasers * plan->warp, .other = (cl_uint)plan->warp};
    for (; lap; lap -= launch.count) {
        launch.count = lap < LAP_EIGHTS_PER_LAUNCH ? lap : LAP_EIGHTS_PER_LAUNCH;
        CLR_TRY(clr_bench_run(bench, launch, &times, error));
    }
    launch.count = (cl_uint)fmin(fmax(TIMED_NS / (8 * plan->recent_ns), 64), 1 << 18);
    point->latency_ns = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        CLR_TRY(clr_bench_run(bench, launch, &times, error));
        point->latency_ns = fmin(point->latency_ns, times.run_ns / (8.0 * launch.count));
    }
    return CLREC_OK;
}

/*
 * 4, 5, 6, 7, 8, 10, 12 and so on, as caches are sized. Finer from 16 to 64 MiB, where large GPUs
 * have two levels close together, and coarser where points are expensive.
 */
static size_t next_size(size_t bytes)
{
    size_t power = 1;
    while (2 * power <= bytes)
        power *= 2;
    size_t mib = power >> 20;
    return bytes + power / (mib >= 128 ? 2 : mib == 16 || mib == 32 ? 8 : 4);
}

static json_t *points_to_json(const clr_latency *points, size_t count)
{
    json_t *array = clr_must(json_array());
    for (size_t i = 0; i < count; i++)
        clr_push(array, json_pack("{s:I, s:I}", "bytes", (json_int_t)points[i].bytes, "latency_ps",
                                  (json_int_t)llround(points[i].latency_ns * 1000)));
    return array;
}

clrec_status clr_bench_caches(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    bool cpu = clr_bench_is_cpu(bench);
    chase plan = {line_bytes_of(bench->hw), 1, 1, cpu ? 5 : 50};
    size_t max_bytes = clr_bench_affordable_bytes(bench, (size_t)1 << 29);
    char options[64];
    snprintf(options, sizeof options, "-DWORDS=%zu -DBLOCK=%zu", plan.line_bytes / sizeof(cl_uint),
             BLOCK_BYTES / plan.line_bytes);
    CLR_TRY(clr_bench_load(bench, SOURCE, options, max_bytes, error));
    size_t warp = (size_t)clr_json_int(bench->hw, "warp_size", 0);
    while (!cpu && warp && plan.chasers < MAX_CHASERS && 2 * plan.chasers * warp <= bench->group) {
        plan.chasers *= 2;
        plan.warp = warp;
    }

    clr_latency curve[CLR_MAX_CURVE_POINTS];
    size_t count = 0;
    int64_t end_ns = INT64_MAX;
    for (size_t bytes = 4096; bytes <= max_bytes && clr_now_ns() < end_ns;
         bytes = next_size(bytes)) {
        curve[count].bytes = bytes;
        CLR_TRY(measure_point(bench, &plan, &curve[count], error));
        plan.recent_ns = curve[count].latency_ns;
        if (!count++) /* The first launches may compile. */
            end_ns = clr_now_ns() + SWEEP_S * CLR_NS_PER_S;
    }
    clr_latency levels[CLR_MAX_CURVE_POINTS];
    size_t found = clr_cache_levels(curve, count, cpu, levels);
    clr_put_measured(results, "last_cache_bytes", found ? (double)levels[found - 1].bytes : 0);
    clr_put(results, "caches", points_to_json(levels, found));
    clr_put(results, "latency_curve", points_to_json(curve, count));
    return CLREC_OK;
}
