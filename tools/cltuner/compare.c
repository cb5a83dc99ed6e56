#include "tuner/session/compare.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tools/cli/pool_options.h"
#include "tuner/session/summary.h"

#include <stdio.h>
#include <stdlib.h>

static const clr_option OPTIONS[] = {
    {"records", CLR_OPTION_TEXT, "DIR",
     "the store with the best variants (default ./tuning-records)"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "for each spec that has these variables"},
    CLR_POOL_OPTIONS,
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

static clrec_status read_shape(const clr_arguments *arguments, const clr_spec *specs, json_t *shape,
                               clrec_error *error)
{
    const json_t *lists = json_object_get(arguments->options, "shape");
    for (size_t i = 0; i < json_array_size(lists); i++)
        json_object_update(shape, json_array_get(lists, i));
    const char *key;
    json_t *value;
    json_object_foreach (shape, key, value) {
        bool known = false;
        for (size_t i = 0; i < arguments->operand_count; i++)
            known |= json_object_get(specs[i].op->default_shape, key) != NULL;
        if (!known)
            return clr_fail(error, CLREC_BAD_INPUT, "no spec has the shape variable '%s'", key);
    }
    return CLREC_OK;
}

static clrec_status compare(const clr_arguments *arguments, clr_spec *specs, json_t *shape,
                            clr_session *session, json_t **report, clrec_error *error)
{
    for (size_t i = 0; i < arguments->operand_count; i++) {
        CLR_TRY(clr_spec_load(arguments->operands[i], &specs[i], error));
        if (specs[i].not_runnable)
            return clr_fail(error, CLREC_BAD_INPUT, "%s", specs[i].not_runnable);
    }
    CLR_TRY(read_shape(arguments, specs, shape, error));
    CLR_TRY(clr_cli_open_session(arguments, NULL, session, error));
    if (clr_pool_model_count(session->pool) > 1)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "a comparison runs on one device; choose one with --device");
    const char *records = clr_json_string(arguments->options, "records", NULL);
    clrec_status status =
        clr_store_open(records ? records : "tuning-records", false, &session->store, error);
    if (status != CLREC_OK && (records || status != CLREC_NOT_FOUND))
        return status;
    return clr_compare(session, specs, arguments->operand_count, shape, report, error);
}

static int run(const clr_arguments *arguments)
{
    clr_spec *specs = clr_alloc(arguments->operand_count, sizeof *specs);
    json_t *shape = clr_must(json_object());
    json_t *report = NULL;
    clr_session session = {0};
    clrec_error error;
    int code = CLR_EXIT_DONE;
    if (compare(arguments, specs, shape, &session, &report, &error) != CLREC_OK)
        code = clr_cli_fail(&error);
    else if (clr_json_flag(arguments->options, "json"))
        clr_cli_print_json(report);
    else
        print_report(report);
    clr_cli_close_session(&session);
    for (size_t i = 0; i < arguments->operand_count; i++)
        clr_spec_clear(&specs[i]);
    free(specs);
    json_decref(shape);
    json_decref(report);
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
