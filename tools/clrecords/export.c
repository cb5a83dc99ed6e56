#include "manage/export/formats.h"
#include "manage/review/review.h"
#include "tools/clrecords/reading.h"

#include <stdlib.h>

/*
 * A program that embeds records of different sources computes different things at different shapes.
 */
static void warn_of_mixed_sources(clr_store *store, const clr_record_list *records)
{
    const clr_record *a, *b;
    for (size_t at = 0; clr_find_mixed_sources(store, records, &at, &a, &b);) {
        clr_text shapes = {0};
        clr_json_assignments(&shapes, a->shape);
        clr_text_add(&shapes, " and for ");
        clr_json_assignments(&shapes, b->shape);
        clr_cli_warn("the records of %s for %s on %s come from different sources or options: after "
                     "an edit, tune every shape again",
                     a->name, clr_text_string(&shapes), a->identity.name);
        clr_text_free(&shapes);
    }
}

static void warn_of_withdrawal(const clr_record *record)
{
    char *message = clr_describe_withdrawal(record);
    clr_cli_warn("%s; it is left out", message);
    free(message);
}

static clrec_status write_export(const clr_export_format *format, clr_export request,
                                 size_t *size_bytes, size_t *damaged, clrec_error *error)
{
    clr_damage_sink sink = clr_cli_damage_sink(damaged);
    clr_record_list records = {0};
    clr_text text = {0};
    request.sink = &sink;
    request.damaged = damaged;
    request.withdrawn = warn_of_withdrawal;
    clrec_status status = clr_export_select(format, &request, &records, error);
    if (status == CLREC_OK) {
        warn_of_mixed_sources(request.store, &records);
        status = clr_cli_prepare_out(request.out_path, error);
    }
    if (status == CLREC_OK)
        status = clr_export_render(format, &request, &text, error);
    if (status == CLREC_OK)
        status = clr_cli_write_out(request.out_path, &text, error);
    *size_bytes = text.size;
    clr_text_free(&text);
    clr_record_list_clear(&records);
    return status;
}

static int run(const clr_arguments *arguments)
{
    clrec_error error;
    const clr_export_format *format;
    if (clr_export_format_find(clr_json_string(arguments->options, "format", NULL), &format,
                               &error) != CLREC_OK)
        return clr_cli_fail(&error);
    clr_export request = {
        .selection = clr_cli_selection(arguments),
        .out_path = clr_cli_out_path(arguments, "-"),
        .symbol = clr_json_string(arguments->options, "symbol", NULL),
        .with_test_data = clr_json_flag(arguments->options, "test-data"),
    };
    bool as_json = clr_json_flag(arguments->options, "json");
    if (!request.out_path && (as_json || !format->of_trials)) {
        clr_error_set(&error, CLREC_BAD_INPUT, "--format %s%s needs --out FILE", format->name,
                      as_json ? " with --json" : "");
        return clr_cli_fail(&error);
    }
    if (clr_store_open(arguments->operands[0], false, &request.store, &error) != CLREC_OK)
        return clr_cli_fail(&error);
    size_t size_bytes, damaged;
    clrec_status status = write_export(format, request, &size_bytes, &damaged, &error);
    clr_store_close(request.store);
    if (status != CLREC_OK)
        return clr_cli_fail(&error);
    if (as_json) {
        json_t *json = json_pack("{ss so sI}", "format", format->name, "out",
                                 clr_json_text(request.out_path), "bytes", (json_int_t)size_bytes);
        clr_cli_print_json(json);
        json_decref(json);
    }
    return damaged ? CLR_EXIT_FAILED : CLR_EXIT_DONE;
}

static const clr_option options[] = {
    {"format", CLR_OPTION_TEXT, CLR_EXPORT_FORMAT_NAMES, "what to write"},
    {"out", CLR_OPTION_TEXT, "FILE",
     "where to write it; t4, csv and hints go to stdout without this"},
    CLR_OPTION_ROW_NAME,
    CLR_OPTION_ROW_SHAPE,
    CLR_OPTION_ROW_MODEL,
    {"symbol", CLR_OPTION_TEXT, "NAME", "for c: the name of the bundle in the program"},
    {"test-data", CLR_OPTION_FLAG, NULL, "for c: add the input files that self-tests need"},
    {"json", CLR_OPTION_FLAG, NULL, "print what was written"},
    {0},
};

const clr_command clr_command_export = {
    .name = "export",
    .operands = "DIR",
    .summary = "Write records for a program to embed, or trials for other tools",
    .details = "c is a source and a header that hold the records and their binaries, and tvm the\n"
               "blob for TVM's SetPreCompiledPrograms. t4 and csv list every trial.\n"
               "hints has the fastest variants of each device and shape, for tune --hints.",
    .example = "clrecords export tuning-records --format csv --name gemm --out gemm.csv",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
