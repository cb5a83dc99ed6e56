#include "probe/bench/bench.h"

/*
 * Each work-item reads 16 vectors. A GPU wants neighbouring items at neighbouring addresses, and a
 * CPU wants each item to read a run. The data is scrambled because some memories compress.
 */
static const char GLOBAL_SOURCE[] =
    "#ifdef RUNS\n"
    "#define AT(i) (get_global_id(0) * 16 + (i))\n"
    "#else\n"
    "#define AT(i) ((get_group_id(0) * 16 + (i)) * get_local_size(0) + get_local_id(0))\n"
    "#endif\n"
    "__kernel void prepare(__global uint4 *data, __global uint4 *out, uint count, uint other)\n"
    "{\n"
    "    for (uint i = 0; i < 16; i++) {\n"
    "        uint4 x = ((uint4)((uint)AT(i) * 4) + (uint4)(0, 1, 2, 3)) * 2654435761u;\n"
    "        data[AT(i)] = x ^ (x >> 15);\n"
    "    }\n"
    "}\n"
    "#define FOUR(i) (data[AT(i)] + data[AT(i + 1)] + data[AT(i + 2)] + data[AT(i + 3)])\n"
    "__kernel void measured(__global const uint4 *restrict data, __global uint4 *restrict out,\n"
    "                       uint count, uint other)\n"
    "{\n"
    "    uint4 sum = FOUR(0) + FOUR(4) + FOUR(8) + FOUR(12);\n"
    "    if (sum.x + sum.y + sum.z + sum.w == other)\n"
    "        *out = sum;\n"
    "}\n";

/* The address changes with every iteration, so that no read can be kept in a register. */
static const char LOCAL_SOURCE[] =
    "__kernel void measured(__global uint4 *data, __global uint4 *out, uint count, uint other)\n"
    "{\n"
    "    __local uint4 tile[352];\n"
    "    for (uint i = get_local_id(0); i < 352; i += get_local_size(0))\n"
    "        tile[i] = (uint4)(i, i + other, i * other, i ^ other);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    uint4 sum = (uint4)(0);\n"
    "    uint place = get_local_id(0);\n"
    "    for (uint i = 0; i < count; i++, place += 4 * other) {\n"
    "        __local const uint4 *at = tile + (place & 127);\n"
    "        sum += at[0] + at[32] + at[64] + at[96] + at[128] + at[160] + at[192] + at[224];\n"
    "    }\n"
    "    if (sum.x + sum.y + sum.z + sum.w == other)\n"
    "        *out = sum;\n"
    "}\n";

enum { GLOBAL_BYTES_PER_ITEM = 16 * 16, LOCAL_BYTES_PER_TURN = 8 * 16 };

/* If filling a part of the buffer takes this long, as on a simulator, only that part is used. */
static const double LONG_LAUNCH_NS = 1e9;

clrec_status clr_bench_memory(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    /* At several TB/s, a smaller buffer is read so fast that launch overhead would skew the rate.
     */
    size_t max_bytes = clr_bench_affordable_bytes(bench, (size_t)1 << 31);
    CLR_TRY(clr_bench_load(bench, GLOBAL_SOURCE, clr_bench_is_cpu(bench) ? "-DRUNS" : "", max_bytes,
                           error));
    size_t group_bytes = bench->group * GLOBAL_BYTES_PER_ITEM;
    size_t max_groups = max_bytes / group_bytes;
    clr_bench_launch_size launch = {.prepare = true, .group = bench->group, .other = 1};
    clr_bench_times times = {0};
    for (size_t part = 16; part && times.run_ns < LONG_LAUNCH_NS; part /= 4) {
        launch.groups = max_groups / part;
        CLR_TRY(clr_bench_run(bench, launch, &times, error));
    }
    launch.prepare = false;
    double best_ns;
    CLR_TRY(clr_bench_best_ns(bench, launch, &best_ns, error));
    clr_put_measured(results, "memory_bytes_per_s",
                     (double)(launch.groups * group_bytes) / best_ns * 1e9);
    return CLREC_OK;
}

clrec_status clr_bench_local_memory(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    CLR_TRY(clr_bench_load(bench, LOCAL_SOURCE, "", 0, error));
    double iterations_per_s;
    CLR_TRY(clr_bench_iterations_per_s(bench, &iterations_per_s, error));
    clr_put_measured(results, "local_mem_bytes_per_s", iterations_per_s * LOCAL_BYTES_PER_TURN);
    return CLREC_OK;
}
