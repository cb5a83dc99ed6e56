#include "records/base/json.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tools/clrecords/reading.h"
#include "tools/jobs/summary_text.h"
#include "tuner/inspect/record_run.h"
#include "tuner/measure/timer.h"

static const clr_option OPTIONS[] = {
    {"device", CLR_OPTION_TEXT, "D", "an index, P:D, pci:ADDRESS or part of a name (default 0)"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "any shape (default: the first that was tuned)"},
    {"no-compile", CLR_OPTION_FLAG, NULL, "never build the tuned kernel from source"},
    {"native-only", CLR_OPTION_FLAG, NULL, "take neither source nor a portable binary"},
    {"exact-shape", CLR_OPTION_FLAG, NULL, "never use another shape's record"},
    {"similar-device", CLR_OPTION_FLAG, NULL, "as a last resort, use another model's parameters"},
    {"allow-unverified", CLR_OPTION_FLAG, NULL,
     "take a binary from --target, and mark it verified if it passes"},
    {"cache", CLR_OPTION_TEXT, "DIR", "keep what had to be built from source there"},
    {"timeout", CLR_OPTION_SECONDS, "S", "the limit for all of it (default 600)"},
    {"json", CLR_OPTION_FLAG, NULL, "print JSON"},
    {0},
};

static void print_report(const json_t *report)
{
    const json_t *correct = json_object_get(report, "correct");
    double time_ns = clr_json_number(report, "time_ns", 1);
    clr_text text = {0};
    clr_text_printf(&text, "%s ", clr_json_string(report, "name", ""));
    clr_json_assignments(&text, json_object_get(report, "shape"));
    clr_text_printf(&text, "\n  loaded    in %s, from %s: %s",
                    clr_label_time(clr_json_number(report, "load_ns", 0)).text,
                    clr_json_string(report, "origin", ""), clr_json_string(report, "reason", ""));
    clr_steps_text(json_object_get(report, "steps"), &text);
    clr_text_printf(
        &text, "\n  time      %s +- %.1f%%; the first launch took %s\n  result    %s%s\n",
        clr_label_time(time_ns).text, 100 * clr_json_number(report, "spread_ns", 0) / time_ns,
        clr_label_time(clr_json_number(report, "first_launch_ns", 0)).text,
        json_is_true(correct)    ? "correct"
        : json_is_false(correct) ? "WRONG: "
                                 : "not checked: there is no reference",
        clr_json_string(report, "mismatch", ""));
    if (clr_json_flag(report, "verified"))
        clr_text_add(&text,
                     "  verified  the binary now serves this model and driver with no flag\n");
    clr_cli_print_text(&text);
    clr_text_free(&text);
}

static int run(const clr_arguments *arguments)
{
    clrec_error error;
    if (json_array_size(json_object_get(arguments->options, "shape")) > 1) {
        clr_error_set(&error, CLREC_BAD_INPUT,
                      "give one --shape, with commas between its variables");
        return clr_cli_fail(&error);
    }
    json_t *report = NULL;
    if (clr_run_record(arguments->operands[0], arguments->operands[1], arguments->options, &report,
                       &error) != CLREC_OK)
        return clr_cli_fail(&error);
    if (clr_json_flag(report, "host_clock"))
        clr_cli_warn(CLR_HOST_CLOCK_WARNING);
    if (json_is_false(json_object_get(report, "verified")))
        clr_cli_warn("the binary passed, but could not be marked as verified: %s",
                     clr_json_string(report, "verify_error", ""));
    if (json_is_false(json_object_get(report, "refuted")))
        clr_cli_warn("the store could not be told, and goes on serving this record: %s",
                     clr_json_string(report, "refute_error", ""));
    else if (clr_json_flag(report, "refuted"))
        clr_cli_warn("this variant now serves only the shapes where it has passed");
    if (clr_json_flag(arguments->options, "json"))
        clr_cli_print_json(report);
    else
        print_report(report);
    int code = json_is_false(json_object_get(report, "correct")) ? CLR_EXIT_FAILED : CLR_EXIT_DONE;
    json_decref(report);
    return code;
}

const clr_command clr_command_run = {
    .name = "run",
    .operands = "DIR NAME",
    .summary = "Load a record as an application would, then launch, time and check it",
    .details = "The check comes after the timing, and may build the reference kernel. A wrong\n"
               "result is recorded in the store, which then no longer serves the variant there.",
    .example = "clrecords run out gemm --device 0 --no-compile",
    .options = OPTIONS,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
