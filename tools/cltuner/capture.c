#include "layer/runner/setup.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_SPECS_PER_KERNEL = 32 };
#define DEFAULT_BYTES "1G"

static const clr_option options[] = {
    {"out", CLR_OPTION_TEXT, "DIR", "the folder for the specs, sources and data (required)"},
    {"kernel", CLR_OPTION_TEXTS, "PATTERN", "capture only kernels with such a name: 'conv*'"},
    {"exclude", CLR_OPTION_TEXTS, "PATTERN", "do not capture kernels with such a name"},
    {"max-bytes", CLR_OPTION_TEXT, "N[K|M|G]",
     "the cap on data written (default " DEFAULT_BYTES ")"},
    {"max-specs", CLR_OPTION_POSITIVE, "N", "the cap on distinct launches a kernel (default 32)"},
    {"preload", CLR_OPTION_FLAG, NULL,
     "reach a program that brings an OpenCL loader without layers"},
    {"report", CLR_OPTION_TEXT, "FILE", "also write the summary there, as JSON"},
    {"json", CLR_OPTION_FLAG, NULL, "print JSON; the program's output then goes to stderr"},
    {0},
};

static clrec_status parse_bytes(const char *text, uint64_t *bytes, clrec_error *error)
{
    static const char units[] = "KMG";
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*text) || errno || end[unit ? 1 : 0] ||
        number > (uint64_t)INT64_MAX >> shift)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--max-bytes takes a size such as 4096, 512M or 2G, not '%s'", text);
    *bytes = number << shift;
    return CLREC_OK;
}

static clrec_status prepare(const json_t *given, clr_layer_runner *runner, clrec_error *error)
{
    clr_capture_options capture = {.folder = clr_json_string(given, "out", NULL),
                                   .preload = clr_json_flag(given, "preload"),
                                   .kernels = json_object_get(given, "kernel"),
                                   .excluded = json_object_get(given, "exclude"),
                                   .max_specs_per_kernel = (uint64_t)clr_json_int(
                                       given, "max-specs", DEFAULT_SPECS_PER_KERNEL)};
    if (!capture.folder)
        return clr_fail(error, CLREC_BAD_INPUT, "name the folder for the specs with --out DIR");
    CLR_TRY(
        parse_bytes(clr_json_string(given, "max-bytes", DEFAULT_BYTES), &capture.max_bytes, error));
    return clr_layer_runner_open_capture(runner, &capture, error);
}

static clr_label label_time(const json_t *entry, const char *key)
{
    double time_ns = clr_json_number(entry, key, -1);
    return time_ns < 0 ? (clr_label){"-"} : clr_label_time(time_ns);
}

static void print_table(const json_t *kernels)
{
    int name_width = (int)strlen("kernel");
    size_t index;
    json_t *entry;
    json_array_foreach (kernels, index, entry) {
        int width = (int)strlen(clr_json_string(entry, "kernel", ""));
        name_width = width > name_width ? width : name_width;
    }
    printf("%-*s  %-14s  %-9s  %8s  %9s  %11s  %10s  %s\n", name_width, "kernel", "global", "local",
           "launches", "each", "device time", "build time", "spec");
    json_array_foreach (kernels, index, entry) {
        const char *spec = clr_json_string(entry, "spec", "/-");
        printf("%-*s  %-14s  %-9s  %8" PRId64 "  %9s  %11s  %10s  %s\n", name_width,
               clr_json_string(entry, "kernel", ""),
               clr_label_sizes(json_object_get(entry, "global")).text,
               clr_label_sizes(json_object_get(entry, "local")).text,
               clr_json_int(entry, "launches", 0), label_time(entry, "time_ns").text,
               label_time(entry, "device_ns").text, label_time(entry, "build_ns").text,
               strrchr(spec, '/') + 1);
    }
}

static void print_summary(const json_t *summary, const char *out)
{
    const json_t *kernels = json_object_get(summary, "kernels");
    print_table(kernels);
    json_t *devices = clr_must(json_object());
    size_t index;
    json_t *entry;
    json_array_foreach (kernels, index, entry) {
        json_object_set_new(devices, clr_json_string(entry, "device", "unknown"), json_null());
        if (clr_json_string(entry, "reason", NULL))
            printf("not captured: %s (global %s): %s\n", clr_json_string(entry, "kernel", ""),
                   clr_label_sizes(json_object_get(entry, "global")).text,
                   clr_json_string(entry, "reason", ""));
    }
    if (clr_json_int(summary, "unlisted_launches", 0))
        printf("not captured: %" PRId64 " more launches, since the table is full\n",
               clr_json_int(summary, "unlisted_launches", 0));
    const char *device;
    json_object_foreach (devices, device, entry)
        printf("device: %s\n", device);
    json_decref(devices);
    int64_t specs = clr_json_int(summary, "specs", 0);
    printf("%" PRId64 " spec%s in %s, with %s of new data (cap %s)\n", specs, specs == 1 ? "" : "s",
           out, clr_label_amount(clr_json_number(summary, "data_bytes", 0), "B").text,
           clr_label_amount(clr_json_number(summary, "max_bytes", 0), "B").text);
}

static int report(const clr_layer_runner *runner, const json_t *given)
{
    int code = CLR_EXIT_DONE;
    json_t *summary = clr_capture_summary(runner);
    bool launched = json_array_size(json_object_get(summary, "kernels")) > 0;
    if (!clr_layer_runner_was_loaded(runner))
        clr_cli_warn("nothing was captured: " CLR_NOT_LOADED_ADVICE);
    else if (!launched)
        clr_cli_warn("nothing was captured: the program launched no kernel, or did so through a "
                     "loader of its own, which needs --preload");
    if (clr_layer_runner_hint(runner))
        clr_cli_warn("%s", clr_layer_runner_hint(runner));
    if (clr_json_flag(given, "json"))
        clr_cli_print_json(summary);
    else if (launched)
        print_summary(summary, clr_json_string(given, "out", ""));
    clrec_error error;
    if (clr_capture_save_profiles(summary, &error) != CLREC_OK)
        code = clr_cli_fail(&error);
    const char *path = clr_json_string(given, "report", NULL);
    if (path && clr_summary_save(summary, path, &error) != CLREC_OK)
        code = clr_cli_fail(&error);
    json_decref(summary);
    return code;
}

static int run(const clr_arguments *arguments)
{
    clr_layer_runner runner = {0};
    clrec_error error;
    clrec_status status = prepare(arguments->options, &runner, &error);
    if (status == CLREC_OK)
        status = clr_layer_runner_run(&runner, arguments->rest,
                                      clr_json_flag(arguments->options, "json"), &error);
    int code = status == CLREC_OK ? report(&runner, arguments->options) : clr_cli_fail(&error);
    code = runner.exit_code ? runner.exit_code : code;
    clr_layer_runner_close(&runner);
    return code;
}

const clr_command clr_command_capture = {
    .name = "capture",
    .operands = "--out DIR",
    .summary = "Run an unchanged program, and write a spec for each distinct kernel launch",
    .details = "Each spec has the launch's source, work sizes and arguments, its inputs as they "
               "were, and its outputs as the expected result. The exit status is the program's.",
    .example = "cltuner capture --out captured --kernel 'conv*' -- python3 model.py",
    .options = options,
    .takes_program = true,
    .run = run,
};
