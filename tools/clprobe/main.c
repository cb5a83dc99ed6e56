#include "probe/facts/listing.h"
#include "probe/facts/tvm.h"
#include "probe/probe.h"
#include "records/base/json.h"
#include "support/process/sandbox.h"
#include "tools/cli/command.h"
#include "tools/cli/output.h"

#include <stdio.h>
#include <string.h>

static const clr_option OPTIONS[] = {
    {"device", CLR_OPTION_TEXT, "D", "an index, P:D, pci:03:00.0 or part of a name (default 0)"},
    {"list", CLR_OPTION_FLAG, NULL, "list the devices"},
    {"format", CLR_OPTION_CHOICE, "json|tvm-target|tvm-search-target|tvm-hardware-params",
     "all of hw.json (the default), or one part for TVM"},
    {"json", CLR_OPTION_FLAG, NULL, "print the list as JSON; all else already is"},
    {"bench", CLR_OPTION_FLAG, NULL, "also measure bandwidths, peak rates, latency and caches"},
    {"dump", CLR_OPTION_FLAG, NULL, "record every driver's answers, for a bug report"},
    {"tvm-version", CLR_OPTION_TEXT, "X.Y",
     "the TVM release that reads the target (default: 0.14 or later)"},
    {"warp-size", CLR_OPTION_POSITIVE, "N", "use this lane width"},
    {"local-mem-bytes", CLR_OPTION_POSITIVE, "N", "use this local memory size"},
    {"max-work-group-size", CLR_OPTION_POSITIVE, "N", "use this work-group limit"},
    {"timeout", CLR_OPTION_SECONDS, "S",
     "wait this long for each step (default 60; test kernel 15)"},
    {"via", CLR_OPTION_TEXT, "COMMAND", "probe through a launcher such as 'ssh board'"},
    {"worker-path", CLR_OPTION_TEXT, "PATH", "the cltuner to run there"},
    {0},
};

/* An option that would be ignored is refused. */
static clrec_status check_options(const json_t *options, clrec_error *error)
{
    static const char *const modes[] = {"list", "dump"};
    static const char *const for_one_device[] = {
        "device", "bench", "tvm-version", "warp-size", "local-mem-bytes", "max-work-group-size"};
    const char *format = clr_json_string(options, "format", "json");
    bool for_tvm = strcmp(format, "json") != 0;
    if (clr_json_flag(options, "list") && clr_json_flag(options, "dump"))
        return clr_fail(error, CLREC_BAD_INPUT, "choose either --list or --dump");
    if (json_object_get(options, "worker-path") && !json_object_get(options, "via"))
        return clr_fail(error, CLREC_BAD_INPUT, "--worker-path needs --via");
    if (for_tvm && clr_json_flag(options, "bench"))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--format %s has no place for the results of --bench; leave one out",
                        format);
    for (size_t i = 0; i < CLR_COUNT(modes); i++) {
        const char *other = for_tvm ? "format" : NULL;
        for (size_t k = 0; k < CLR_COUNT(for_one_device); k++)
            if (json_object_get(options, for_one_device[k]))
                other = for_one_device[k];
        if (other && clr_json_flag(options, modes[i]))
            return clr_fail(error, CLREC_BAD_INPUT, "--%s covers every device; leave out --%s",
                            modes[i], other);
    }
    return CLREC_OK;
}

static void print_list(const json_t *listing)
{
    clr_text table = {0};
    clr_listing_table(&table, listing);
    puts(clr_text_string(&table));
    clr_text_free(&table);
}

static const char *tvm_key_of(const char *format)
{
    if (strcmp(format, "tvm-target") == 0)
        return "target";
    return strcmp(format, "tvm-search-target") == 0 ? "search_target" : "hardware_params";
}

static int print_reply(const json_t *options, const json_t *reply)
{
    const json_t *result = json_object_get(reply, "result");
    const char *format = clr_json_string(options, "format", NULL);
    bool for_tvm = format && strcmp(format, "json") != 0;
    clrec_error error;
    bool lacking = for_tvm && clr_tvm_check(result, &error) != CLREC_OK;
    size_t i;
    const json_t *warning;
    json_array_foreach (json_object_get(reply, "warnings"), i, warning) {
        const char *text = json_string_value(warning);
        if (text && !(lacking && strcmp(text, error.message) == 0))
            clr_cli_warn("%s", text);
    }
    if (lacking)
        return clr_cli_fail(&error);
    if (for_tvm)
        result = json_object_get(json_object_get(result, "tvm"), tvm_key_of(format));
    if (clr_json_flag(options, "list") && !format && !clr_json_flag(options, "json"))
        print_list(result);
    else
        clr_cli_print_json(result);
    return CLR_EXIT_DONE;
}

static int run(const clr_arguments *arguments)
{
    clrec_error error;
    json_t *reply = NULL;
    const json_t *options = arguments->options;
    if (check_options(options, &error) != CLREC_OK ||
        (json_object_get(options, "via") ? clr_remote_probe : clr_probe)(options, &reply, &error) !=
            CLREC_OK)
        return clr_cli_fail(&error);
    int code = print_reply(options, reply);
    json_decref(reply);
    return code;
}

int main(int argc, char **argv)
{
    static const clr_command command = {
        .summary = "Describes an OpenCL device as JSON, for schedulers, tuners and TVM.",
        .example = "clprobe --device 1 > hw.json",
        .options = OPTIONS,
        .run = run,
    };
    clr_sandbox_serve_if_child();
    const clr_command *commands[] = {&command};
    return clr_cli_main("clprobe", command.summary, commands, CLR_COUNT(commands), argc, argv);
}
