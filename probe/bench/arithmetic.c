#include "probe/bench/bench.h"

#include "records/base/json.h"

#include <stdio.h>
#include <string.h>

/*
 * Eight independent chains fill any pipeline, and 256 multiply-adds an iteration leave the loop's
 * own instructions under 1%. The values settle at 2, clear of infinities and subnormals. The store
 * never happens, but the compiler cannot know that.
 */
static const char SOURCE[] =
    "#ifdef HALF\n"
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#endif\n"
    "#ifdef DOUBLE\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "#endif\n"
    "#ifndef V\n" /* A driver that does not list cl_khr_fp16 need not declare its vectors. */
    "typedef S V __attribute__((ext_vector_type(WIDTH)));\n"
    "#endif\n"
    "#define EACH(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7)\n"
    "#define START(i) V x##i = first + (V)((S)i);\n"
    "#define STEP(i) x##i = x##i * a + b;\n"
    "#define FOUR(X) X X X X\n"
    "#define SUM(i) + x##i\n"
    "__kernel void measured(__global V *data, __global V *out, uint count, uint two)\n"
    "{\n"
    "    V a = (V)((S)(1.0f / two)), b = (V)((S)(two - 1.0f));\n"
    "    V first = (V)(LANES) + (V)((S)(float)get_local_id(0));\n"
    "    EACH(START)\n"
    "    for (uint i = 0; i < count; i++) {\n"
    "        FOUR(FOUR(EACH(STEP) EACH(STEP)))\n"
    "    }\n"
    "    V sum = b EACH(SUM);\n"
    "    if (sum.s0 + sum.s1 < (S)0)\n"
    "        *out = sum;\n"
    "}\n";

enum { FLOPS_PER_TURN = 2 * 256 };

static clrec_status measure(clr_bench_context *bench, const char *type, const char *macro,
                            const char *key, json_t *results, clrec_error *error)
{
    char native[40];
    snprintf(native, sizeof native, "native_vector_width_%s", type);
    /* At least pairs: several GPUs that call themselves scalar peak only with packed operands. */
    int width = 2;
    while (width < 16 && 2 * width <= clr_json_int(bench->hw, native, 1))
        width *= 2;
    clr_text source = {0};
    clr_text_printf(&source, "#define %s\n#define S %s\n#define WIDTH %d\n", macro, type, width);
    if (strcmp(type, "half") != 0 || clr_json_flag(bench->hw, "fp16"))
        clr_text_printf(&source, "#define V %s%d\n", type, width);
    /* Lanes that started equal would be computed once. */
    clr_text_add(&source, "#define LANES (S)0");
    for (int lane = 1; lane < width; lane++)
        clr_text_printf(&source, ", (S)%d", 8 * lane);
    clr_text_printf(&source, "\n%s", SOURCE);
    clrec_status status =
        clr_bench_load(bench, clr_text_string(&source), "-cl-mad-enable", 0, error);
    clr_text_free(&source);
    CLR_TRY(status);
    double iterations_per_s;
    CLR_TRY(clr_bench_iterations_per_s(bench, &iterations_per_s, error));
    clr_put_measured(results, key, iterations_per_s * FLOPS_PER_TURN * width);
    return CLREC_OK;
}

clrec_status clr_bench_fp32(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    return measure(bench, "float", "SINGLE", "fp32_flops_per_s", results, error);
}

clrec_status clr_bench_fp16(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    return measure(bench, "half", "HALF", "fp16_flops_per_s", results, error);
}

clrec_status clr_bench_fp64(clr_bench_context *bench, json_t *results, clrec_error *error)
{
    return measure(bench, "double", "DOUBLE", "fp64_flops_per_s", results, error);
}
