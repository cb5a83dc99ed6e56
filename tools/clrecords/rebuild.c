#include "tuner/offline/rebuild.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/jobs/build_report.h"
#include "tools/jobs/console.h"
#include "tuner/offline/targets.h"

#include <string.h>

static const clr_option OPTIONS[] = {
    {"name", CLR_OPTION_TEXT, "NAME", "only this operation"},
    {"target", CLR_OPTION_TEXTS, "ARCH,...",
     "build for these, as gfx1100 or sm_90, with no device"},
    CLR_SESSION_OPTIONS,
    {0},
};

/* Appends a clr_target to `list` for each one that --target names. */
static clrec_status read_targets(json_t *options, clr_text *list, clrec_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach (options, key, value)
        if (strcmp(key, "target") != 0 && strcmp(key, "name") != 0 && strcmp(key, "jobs") != 0 &&
            strcmp(key, "timeout") != 0 && strcmp(key, "json") != 0)
            return clr_fail(error, CLREC_BAD_INPUT, "--%s needs a device, and --target uses none",
                            key);
    size_t i;
    json_array_foreach (json_object_get(options, "target"), i, value) {
        const char *at = json_string_value(value);
        do {
            clr_target target;
            at += strspn(at, " ");
            CLR_TRY(clr_target_read(at, strcspn(at, ", "), &target, error));
            clr_text_append(list, &target, sizeof target);
            at += strcspn(at, ", ");
        } while (*at++);
    }
    return list->failed ? clr_fail_memory(error) : CLREC_OK;
}

static void warn_of_damage(void *count, const clrec_error *damage)
{
    clr_cli_warn_of_damage(count, damage->message);
}

static int run_for_targets(const clr_arguments *arguments)
{
    json_t *options = arguments->options, *results = clr_must(json_array());
    clr_builder builder = {.jobs = (size_t)clr_json_int(options, "jobs", 0),
                           .timeout_s = clr_json_number(options, "timeout", 0)};
    size_t damaged = 0;
    const clr_damage_sink sink = {warn_of_damage, &damaged};
    clr_text targets = {0};
    clr_store *store = NULL;
    clr_build_totals totals = {0};
    clrec_error error;
    clrec_status status = read_targets(options, &targets, &error);
    if (status == CLREC_OK)
        status = clr_store_open(arguments->operands[0], false, &store, &error);
    for (size_t at = 0; status == CLREC_OK && at < targets.size; at += sizeof builder.target) {
        memcpy(&builder.target, targets.data + at, sizeof builder.target);
        status = clr_rebuild_for_target(store, clr_json_string(options, "name", NULL), &builder,
                                        at ? NULL : &sink, results, &totals, &error);
    }
    int code = status == CLREC_OK ? clr_cli_print_build_report(arguments, results, &totals)
                                  : clr_cli_fail(&error);
    if (store)
        clr_store_close(store);
    clr_text_free(&targets);
    json_decref(results);
    return code == CLR_EXIT_DONE && damaged ? CLR_EXIT_FAILED : code;
}

static int run_on_devices(const clr_arguments *arguments)
{
    const char *name = clr_json_string(arguments->options, "name", NULL);
    clr_console console;
    clr_build_totals totals = {0};
    clrec_error error;
    clrec_status status =
        clr_console_open(&console, arguments, arguments->operands[0], CLR_SESSION_UPDATE, &error);
    if (status == CLREC_OK)
        status = clr_session_rebuild(console.session, name, &totals, &error);
    int code = status == CLREC_OK ? clr_cli_print_build_report(arguments, console.results, &totals)
                                  : clr_cli_fail(&error);
    clr_console_close(&console);
    return code == CLR_EXIT_DONE && totals.damaged ? CLR_EXIT_FAILED : code;
}

static int run(const clr_arguments *arguments)
{
    return json_object_get(arguments->options, "target") ? run_for_targets(arguments)
                                                         : run_on_devices(arguments);
}

const clr_command clr_command_rebuild = {
    .name = "rebuild",
    .operands = "DIR",
    .summary = "Make the binaries anew after a driver update or damage, with no search",
    .details =
        "Each is built from the stored source and checked. Records that are fine stay as they "
        "are.\n"
        "With --target nothing is run, and the binaries are unverified until `clrecords run` has\n"
        "passed them on the device.",
    .example = "clrecords rebuild out --device 0",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
