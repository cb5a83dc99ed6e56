#include "records/base/json.h"
#include "tools/cli/commands.h"
#include "tools/jobs/console.h"
#include "tools/jobs/summary_text.h"
#include "tuner/spec/spec_set.h"

#include <stdio.h>

static const clr_option OPTIONS[] = {
    {"records", CLR_OPTION_TEXT, "DIR",
     "the store with the best variants (default ./tuning-records)"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "for each spec that has these variables"},
    CLR_SESSION_OPTIONS,
    {0},
};

static void print_report(const json_t *report)
{
    const json_t *rows = json_object_get(report, "specs");
    const char *first = clr_json_string(json_array_get(rows, 0), "name", "");
    clr_text text = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        double time_ns = clr_json_number(row, "time_ns", 1);
        clr_text_add(&text, clr_json_string(row, "name", ""));
        if (json_object_size(json_object_get(row, "params")))
            clr_text_add(&text, "\n  variant   ");
        clr_json_assignments(&text, json_object_get(row, "params"));
        clr_steps_text(json_object_get(row, "steps"), &text);
        clr_text_printf(&text, "\n  time      %s +- %.1f%%\n", clr_label_time(time_ns).text,
                        100 * clr_json_number(row, "spread_ns", 0) / time_ns);
        if (i)
            clr_text_printf(&text, "  ratio     %.3g +- %.2g of the time of %s (95%% interval)\n",
                            clr_json_number(row, "ratio", 0),
                            clr_json_number(row, "ratio_error", 0), first);
        if (!clr_json_flag(row, "agrees"))
            clr_text_printf(&text, "  differs   %s\n", clr_json_string(row, "difference", ""));
    }
    printf("%sThe outputs %s on %s.\n", clr_text_string(&text),
           clr_json_flag(report, "agree") ? "agree" : "DIFFER",
           clr_json_string(report, "device", ""));
    clr_text_free(&text);
}

static clrec_status compare(const clr_arguments *arguments, clr_spec_set *set, json_t *shape,
                            clr_console *console, clrec_error *error)
{
    CLR_TRY(clr_spec_set_load_each(arguments->operands, arguments->operand_count, set, error));
    CLR_TRY(clr_spec_set_check_shape(set, shape, error));
    const char *records = clr_json_string(arguments->options, "records", NULL);
    CLR_TRY(clr_console_open(console, arguments, records ? records : "tuning-records",
                             records ? CLR_SESSION_READ : CLR_SESSION_READ_IF_ANY, error));
    return clr_session_compare(console->session, set->specs, set->count, shape, error);
}

static int run(const clr_arguments *arguments)
{
    json_t *shape = clr_option_merge_values(arguments->options, "shape");
    clr_spec_set set = {0};
    clr_console console = {0};
    clrec_error error;
    int code = CLR_EXIT_DONE;
    if (compare(arguments, &set, shape, &console, &error) != CLREC_OK)
        code = clr_cli_fail(&error);
    else if (clr_json_flag(arguments->options, "json"))
        clr_cli_print_json(json_array_get(console.results, 0));
    else
        print_report(json_array_get(console.results, 0));
    clr_console_close(&console);
    clr_spec_set_clear(&set);
    json_decref(shape);
    return code;
}

const clr_command clr_command_compare = {
    .name = "compare",
    .operands = "SPEC SPEC...",
    .summary = "Run specs in turns on the same inputs: do they agree, and which is faster?",
    .details =
        "Each runs as its best record, or as its only variant. Buffers are matched by name, or\n"
        "else by their order and size. The first spec gives the inputs and the expected outputs.",
    .example = "cltuner compare captured/conv.json conv2d",
    .options = OPTIONS,
    .min_operands = 2,
    .max_operands = SIZE_MAX,
    .run = run,
};
