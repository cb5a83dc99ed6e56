#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/process/sandbox.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tools/clrecords/reading.h"
#include "tuner/measure/deployed.h"
#include "tuner/measure/timer.h"
#include "tuner/session/summary.h"

enum { USUAL_TIMEOUT_S = 600 };

static const clr_option OPTIONS[] = {
    {"device", CLR_OPTION_TEXT, "D", "an index, P:D, pci:ADDRESS or part of a name (default 0)"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "any shape (default: the first that was tuned)"},
    {"no-compile", CLR_OPTION_FLAG, NULL, "never build the tuned kernel from source"},
    {"native-only", CLR_OPTION_FLAG, NULL, "take neither source nor a portable binary"},
    {"exact-shape", CLR_OPTION_FLAG, NULL, "never use another shape's record"},
    {"similar-device", CLR_OPTION_FLAG, NULL, "as a last resort, use another model's parameters"},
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
    clr_cli_print_text(&text);
    clr_text_free(&text);
}

/* The sandbox is a fork and reads this in place, since JSON cannot carry a path that is no UTF-8.
 */
static json_t *request;

static clrec_status run_request(json_t *input, json_t **report, clrec_error *error)
{
    (void)input;
    return clr_run_deployed(request, report, error);
}

/* The library only says that nothing serves, which misleads if the name is misspelt. */
static void blame_unknown_name(const char *folder, const char *name, clrec_error *error)
{
    clr_store *store = NULL;
    if (clr_store_open(folder, false, &store, NULL) != CLREC_OK)
        return;
    clr_record_list named = {0};
    if (clr_store_list_records(store, name, NULL, NULL, &named, NULL) == CLREC_OK && !named.count)
        clr_fail_unselected(store, &(clr_selection){.name = name}, "record", error);
    clr_record_list_clear(&named);
    clr_store_close(store);
}

static int run(const clr_arguments *arguments)
{
    clrec_error error;
    if (json_array_size(json_object_get(arguments->options, "shape")) > 1) {
        clr_error_set(&error, CLREC_BAD_INPUT,
                      "give one --shape, with commas between its variables");
        return clr_cli_fail(&error);
    }
    request = clr_must(json_copy(arguments->options));
    json_object_set_new(request, "store", json_string_nocheck(arguments->operands[0]));
    json_object_set_new(request, "name", json_string_nocheck(arguments->operands[1]));
    clr_sandbox sandbox = {0};
    json_t *report = NULL;
    clrec_status status =
        clr_sandbox_call(&sandbox, run_request, NULL,
                         clr_json_number(request, "timeout", USUAL_TIMEOUT_S), &report, &error);
    clr_sandbox_close(&sandbox);
    json_decref(request);
    if (status == CLREC_NOT_FOUND)
        blame_unknown_name(arguments->operands[0], arguments->operands[1], &error);
    if (status != CLREC_OK)
        return clr_cli_fail(&error);
    if (clr_json_flag(report, "host_clock"))
        clr_cli_warn(CLR_HOST_CLOCK_WARNING);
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
    .details = "The check comes after the timing, and may build the reference kernel.",
    .example = "clrecords run out gemm --device 0 --no-compile",
    .options = OPTIONS,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
