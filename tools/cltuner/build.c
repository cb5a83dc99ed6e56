#include "records/base/json.h"
#include "tools/cli/commands.h"
#include "tools/jobs/build_report.h"
#include "tools/jobs/console.h"
#include "tuner/spec/spec_set.h"

static const clr_option OPTIONS[] = {
    {"records", CLR_OPTION_TEXT, "DIR",
     "the store (default: the folder given, else ./tuning-records)"},
    {"params", CLR_OPTION_VALUES, "WX=8,...",
     "the variant; the other parameters take valid values"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "a shape to build for; may be repeated"},
    {"retry-failed", CLR_OPTION_FLAG, NULL, "try the variant even if it was found wrong before"},
    CLR_SESSION_OPTIONS,
    {0},
};

static int build(const clr_arguments *arguments, const clr_spec_set *set)
{
    json_t *params = clr_option_merge_values(arguments->options, "params");
    clr_build_job job = {.specs = set->specs,
                         .spec_count = set->count,
                         .shapes = json_object_get(arguments->options, "shape"),
                         .params = params,
                         .is_tvm_module = set->is_tvm_module};
    const char *records = clr_json_string(
        arguments->options, "records", set->is_folder ? arguments->operands[0] : "tuning-records");
    clr_console console;
    clr_build_totals totals;
    clrec_error error;
    clrec_status status =
        clr_console_open(&console, arguments, records, CLR_SESSION_CREATE, &error);
    if (status == CLREC_OK)
        status = clr_session_build(console.session, &job, &totals, &error);
    int code = status == CLREC_OK ? clr_cli_print_build_report(arguments, console.results, &totals)
                                  : clr_cli_fail(&error);
    clr_console_close(&console);
    json_decref(params);
    return code;
}

static int run(const clr_arguments *arguments)
{
    clr_spec_set set;
    clrec_error error;
    clrec_status status = clr_spec_set_load(arguments->operands[0], &set, &error);
    clr_cli_warn_each(set.warnings);
    int code = status == CLREC_OK ? build(arguments, &set) : clr_cli_fail(&error);
    clr_spec_set_clear(&set);
    return code;
}

const clr_command clr_command_build = {
    .name = "build",
    .operands = "SPEC|FOLDER|MODULE.cl",
    .summary = "Make records without a search: of one variant, a folder of specs or a TVM module",
    .details = "Each spec is launched and checked before its binary is read.",
    .example = "cltuner build gemm --params TM=4 --shape m=256,n=256,k=256 --records out",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
