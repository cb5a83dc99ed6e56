#include "manage/journal/resources.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/jobs/summary_text.h"
#include "tuner/offline/compile_query.h"
#include "tuner/offline/targets.h"

#include <stdio.h>
#include <string.h>

enum { MAX_BUDGET = 100000 };

static const clr_option OPTIONS[] = {
    {"target", CLR_OPTION_TEXT, "ARCH", "build without a GPU, as for gfx1100 or sm_90"},
    {"hw", CLR_OPTION_TEXT, "FILE", "the same, for the card in this hw.json"},
    {"device", CLR_OPTION_TEXT, "D", "build with this device's driver instead"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "the shape to build for"},
    {"params", CLR_OPTION_VALUES, "WX=8,...", "only variants with these values"},
    {"budget", CLR_OPTION_POSITIVE, "N", "how many variants (default 16, or 1 with --params)"},
    {"seed", CLR_OPTION_NUMBER, "N", "for the sample (default 0)"},
    {"jobs", CLR_OPTION_POSITIVE, "N", "builds at once (default: one a core)"},
    {"timeout", CLR_OPTION_SECONDS, "S", "the limit for one build (default 300)"},
    {"json", CLR_OPTION_FLAG, NULL, "print JSON"},
    {0},
};

static clrec_status read_options(const json_t *given, clr_compile_query *query, clrec_error *error)
{
    const char *target = clr_json_string(given, "target", NULL);
    query->builder.device = clr_json_string(given, "device", NULL);
    query->builder.jobs = (size_t)clr_json_int(given, "jobs", 0);
    query->builder.timeout_s = clr_json_number(given, "timeout", 0);
    query->hw_path = clr_json_string(given, "hw", NULL);
    query->shape = json_array_get(json_object_get(given, "shape"), 0);
    query->budget = (size_t)clr_json_int(given, "budget", 0);
    query->seed = (uint64_t)clr_json_int(given, "seed", 0);
    if (query->builder.device && (target || query->hw_path))
        return clr_fail(error, CLREC_BAD_INPUT, "--device goes with neither --target nor --hw");
    if (json_array_size(json_object_get(given, "shape")) > 1)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "give one --shape, with commas between its variables");
    if (query->budget > MAX_BUDGET)
        return clr_fail(error, CLREC_BAD_INPUT, "--budget takes at most %d", MAX_BUDGET);
    return target ? clr_target_read(target, strlen(target), &query->builder.target, error)
                  : CLREC_OK;
}

static void print_variant(const json_t *variant)
{
    const json_t *params = json_object_get(variant, "params");
    clr_text text = {0};
    clr_text_add(&text, json_object_size(params) ? "" : "the only variant");
    clr_json_assignments(&text, params);
    if (clr_json_flag(variant, "built")) {
        clr_text_add(&text, "\n  built   ");
        clr_resources_describe(variant, &text);
        clr_text_add(&text, "\n");
        const json_t *warnings = json_object_get(variant, "warnings");
        for (size_t i = 0; i < json_array_size(warnings); i++)
            clr_log_text(json_string_value(json_array_get(warnings, i)), &text);
    } else {
        clr_text_add(&text, "\n  FAILED\n");
        clr_log_text(clr_json_string(variant, "log", ""), &text);
    }
    fputs(clr_text_string(&text), stdout);
    clr_text_free(&text);
}

/* As in a search, some variants may fail. Only if all do is there no result. */
static int print_report(const json_t *report, bool as_json)
{
    const json_t *variants = json_object_get(report, "variants");
    size_t built = 0, spilling = 0;
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const json_t *variant = json_array_get(variants, i);
        built += clr_json_flag(variant, "built");
        spilling += clr_resources_spill(variant);
        if (!as_json)
            print_variant(variant);
    }
    if (as_json)
        clr_cli_print_json(report);
    else
        printf("%s for %s: %zu built, of which %zu spill; %zu failed\n",
               clr_json_string(report, "name", ""),
               clr_json_string(report, "target", clr_json_string(report, "device", "")), built,
               spilling, json_array_size(variants) - built);
    return built ? CLR_EXIT_DONE : CLR_EXIT_NOTHING_FOUND;
}

static int run(const clr_arguments *arguments)
{
    json_t *params = clr_option_merge_values(arguments->options, "params"), *report = NULL;
    clr_compile_query query = {.params = params, .warnings = clr_must(json_array())};
    clrec_error error;
    clrec_status status = read_options(arguments->options, &query, &error);
    if (status == CLREC_OK)
        status = clr_compile_query_run(&query, arguments->operands[0], &report, &error);
    clr_cli_warn_each(query.warnings);
    int code = status == CLREC_OK ? print_report(report, clr_json_flag(arguments->options, "json"))
                                  : clr_cli_fail(&error);
    json_decref(report);
    json_decref(query.warnings);
    json_decref(params);
    return code;
}

const clr_command clr_command_compile = {
    .name = "compile",
    .operands = "SPEC",
    .summary =
        "Build variants, with or without the GPU, and show their registers and scratch memory",
    .details =
        "It takes the spec's start variants, then a uniform sample. Nothing is run or stored.",
    .example = "cltuner compile gemm --target gfx1100 --budget 4",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
