#include "manage/explain/explain.h"
#include "clrecords/clrecords.h"
#include "probe/probe.h"
#include "records/base/json.h"
#include "records/select/shape_range.h"
#include "support/base/alloc.h"
#include "support/text/label.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

#include <stdio.h>
#include <string.h>

static void print_value(const json_t *value)
{
    json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_COMPACT);
}

static void print_selector(const json_t *selector)
{
    clr_text range = {0};
    clr_range_describe(&range, json_object_get(selector, "range"));
    printf("  proposed by the selector for %s", clr_text_string(&range));
    if (json_is_number(json_object_get(selector, "predicted_ns")))
        printf(", which predicts %s",
               clr_label_time(clr_json_number(selector, "predicted_ns", 0)).text);
    putchar('\n');
    clr_text_free(&range);
}

static void print_record(const json_t *record, bool chosen)
{
    clr_text shape = {0};
    clr_json_assignments(&shape, json_object_get(record, "shape"));
    printf("\nRecord%s%s on %s: ", shape.size ? " of " : "", clr_text_string(&shape),
           clr_json_string(record, "device", ""));
    clr_text_free(&shape);
    if (!clr_json_flag(record, "applies"))
        printf("does not apply (%s)\n", clr_json_string(record, "failed_check", ""));
    else if (!clr_json_flag(record, "same_model"))
        puts("applies only if the application allows a similar device");
    else if (clr_json_has_string(record, "origin", clrec_origin_name(CLREC_FROM_UNVERIFIED_BINARY)))
        puts("applies only if the application allows unverified binaries");
    else
        printf("%s, from %s\n", chosen ? "CHOSEN" : "also applies",
               clr_json_string(record, "origin", ""));
    printf("  %s\n", clr_json_string(record, "reason", ""));
    if (json_object_get(record, "selector"))
        print_selector(json_object_get(record, "selector"));
    if (clr_json_flag(record, "new_defines"))
        puts("  its parameters get this shape's defines, which no tuning has checked");

    size_t i;
    json_t *field;
    json_array_foreach (json_object_get(record, "fields"), i, field) {
        bool same = clr_json_flag(field, "same");
        printf("  %-24s %-8s ", clr_json_string(field, "field", ""), same ? "same" : "DIFFERS");
        print_value(json_object_get(field, "record"));
        if (!same) {
            fputs(", here ", stdout);
            print_value(json_object_get(field, "here"));
        }
        putchar('\n');
    }
}

static void print_report(const json_t *report, const clr_identity *here)
{
    clr_text shape = {0};
    clr_json_assignments(&shape, json_object_get(report, "shape"));
    printf("%s%s%s on %s (%u compute units)\n", clr_json_string(report, "name", ""),
           shape.size ? " at " : "", clr_text_string(&shape), here->name, here->compute_units);
    clr_text_free(&shape);
    size_t i;
    json_t *item;
    json_array_foreach (json_object_get(report, "records"), i, item)
        print_record(item, clr_json_int(report, "chosen", -1) == (int64_t)i);
    json_array_foreach (json_object_get(report, "damage"), i, item)
        printf("\nUnreadable: %s\n", json_string_value(item));
}

static int exit_code_of(const json_t *report, const char *folder, const char *name)
{
    if (json_is_integer(json_object_get(report, "chosen")))
        return CLR_EXIT_DONE;
    const json_t *records = json_object_get(report, "records");
    size_t wrong_shapes = 0;
    for (size_t i = 0; i < json_array_size(records); i++)
        wrong_shapes +=
            strcmp(clr_json_string(json_array_get(records, i), "failed_check", ""), "shape") == 0;
    clrec_error error;
    if (!json_array_size(records))
        clr_error_set(&error, CLREC_NOT_FOUND,
                      "%s has no readable record of '%s'; 'clrecords list' shows what it has",
                      folder, name);
    else if (wrong_shapes == json_array_size(records))
        clr_error_set(&error, CLREC_BAD_INPUT, "%s",
                      clr_json_string(json_array_get(records, 0), "reason", ""));
    else
        clr_error_set(&error, CLREC_NOT_FOUND,
                      "no record applies; run 'cltuner tune' for this shape on this device");
    fflush(stdout);
    return clr_cli_fail(&error);
}

static clrec_status probe_device(const json_t *options, json_t **reply, clr_device_info *device,
                                 clrec_error *error)
{
    json_t *request = clr_must(json_pack("{s:O*}", "device", json_object_get(options, "device")));
    clrec_status status = clr_probe(request, reply, error);
    json_decref(request);
    CLR_TRY(status);
    return clr_device_info_from_hw(json_object_get(*reply, "result"), device, error);
}

static int run(const clr_arguments *arguments)
{
    const char *folder = arguments->operands[0], *name = arguments->operands[1];
    const json_t *shapes = json_object_get(arguments->options, "shape");
    clrec_error error;
    clr_store *store = NULL;
    clr_device_info device;
    json_t *reply = NULL, *report = NULL;
    clrec_status status = json_array_size(shapes) > 1
                              ? clr_fail(&error, CLREC_BAD_INPUT, "give --shape once")
                              : clr_store_open(folder, false, &store, &error);
    if (status == CLREC_OK)
        status = probe_device(arguments->options, &reply, &device, &error);
    if (status == CLREC_OK)
        status = clr_explain(store, name, json_array_get(shapes, 0), &device, &report, &error);

    if (status == CLREC_OK && clr_json_flag(arguments->options, "json"))
        clr_cli_print_json(report);
    else if (status == CLREC_OK)
        print_report(report, &device.identity);
    int code = status == CLREC_OK ? exit_code_of(report, folder, name) : clr_cli_fail(&error);
    json_decref(report);
    json_decref(reply);
    if (store)
        clr_store_close(store);
    return code;
}

static const clr_option options[] = {
    {"shape", CLR_OPTION_VALUES, "NAME=VALUE,...", "the shape (default: the first that was tuned)"},
    {"device", CLR_OPTION_TEXT, "D", "an index, P:D, pci:ADDRESS or part of a name (default 0)"},
    {"json", CLR_OPTION_FLAG, NULL, "print JSON"},
    {0},
};

const clr_command clr_command_explain = {
    .name = "explain",
    .operands = "DIR NAME",
    .summary = "Say why each record does or does not apply on a device",
    .details =
        "Records appear in the order in which libclrecords considers them, compared with the\n"
        "device field by field. Nothing is loaded. Exits 3 if no record applies.",
    .example = "clrecords explain tuning-records gemm --shape m=512,n=512,k=512",
    .options = options,
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};
