#include "layer/runner/setup.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_MISSES_SHOWN = 10 };

static const clr_option options[] = {
    {"learn", CLR_OPTION_FLAG, NULL,
     "add what had to be compiled to the store, making it if need be"},
    {"tuned", CLR_OPTION_FLAG, NULL,
     "also apply tuned local sizes, and specs that replace a kernel"},
    {"quiet", CLR_OPTION_FLAG, NULL, "do not print hits and misses"},
    {"preload", CLR_OPTION_FLAG, NULL,
     "reach a program that brings an OpenCL loader without layers"},
    {"report", CLR_OPTION_TEXT, "FILE", "also write the summary there, as JSON"},
    {"json", CLR_OPTION_FLAG, NULL, "print JSON; the program's output then goes to stderr"},
    {0},
};

static void print_summary(const json_t *summary, bool learn)
{
    size_t index, shown = 0;
    json_t *entry;
    json_array_foreach (json_object_get(summary, "builds"), index, entry)
        if (!clr_json_flag(entry, "hit") && shown++ < MAX_MISSES_SHOWN)
            fprintf(stderr, "clrecords: miss: %.80s: %s\n",
                    clr_json_string(entry, "kernels", "a program"),
                    clr_json_string(entry, "reason", ""));
    int64_t hits = clr_json_int(summary, "hits", 0), misses = clr_json_int(summary, "misses", 0);
    fprintf(stderr, "clrecords: %" PRId64 " hit%s, %" PRId64 " miss%s", hits, hits == 1 ? "" : "s",
            misses, misses == 1 ? "" : "es");
    if (learn)
        fprintf(stderr, ", %" PRId64 " learned", clr_json_int(summary, "learned", 0));
    double saved_ns = clr_json_number(summary, "saved_ns", 0);
    if (hits && json_is_null(json_object_get(summary, "saved_ns")))
        fputs("; the time saved is unknown", stderr);
    else if (hits)
        fprintf(stderr, "; saved %s of building", clr_label_time(saved_ns > 0 ? saved_ns : 0).text);
    if (clr_json_int(summary, "compile_ns", 0))
        fprintf(stderr, "; compiled for %s",
                clr_label_time(clr_json_number(summary, "compile_ns", 0)).text);
    fputc('\n', stderr);
}

static void print_tuned(const json_t *tuned)
{
    size_t index;
    json_t *entry;
    json_array_foreach (tuned, index, entry) {
        int64_t launches = clr_json_int(entry, "launches", 0);
        fprintf(stderr, "clrecords: tuned: %s (global %s): %" PRId64 " launch%s ",
                clr_json_string(entry, "kernel", ""),
                clr_label_sizes(json_object_get(entry, "global")).text, launches,
                launches == 1 ? "" : "es");
        if (clr_json_flag(entry, "replaced"))
            fprintf(stderr, "replaced by %s", clr_json_string(entry, "record", ""));
        else
            fprintf(stderr, "with local %s for %s",
                    clr_label_sizes(json_object_get(entry, "tuned_local")).text,
                    clr_label_sizes(json_object_get(entry, "local")).text);
        if (clr_json_int(entry, "unchanged", 0))
            fprintf(stderr, "; %" PRId64 " left unchanged: %s", clr_json_int(entry, "unchanged", 0),
                    clr_json_string(entry, "reason", "their sizes or arguments were not checked"));
        fputc('\n', stderr);
    }
    if (!json_array_size(tuned))
        fputs("clrecords: tuned: no record has a new local size or a replacement for the kernels "
              "that were launched; see 'cltuner tune --help'\n",
              stderr);
}

static void warn(const clr_layer_runner *runner, const json_t *summary, bool learn)
{
    if (!clr_layer_runner_was_loaded(runner))
        clr_cli_warn("the store was not used: " CLR_NOT_LOADED_ADVICE);
    if (clr_layer_runner_hint(runner))
        clr_cli_warn("%s", clr_layer_runner_hint(runner));
    size_t index;
    json_t *reason;
    json_array_foreach (json_object_get(summary, "not_learned"), index, reason)
        if (learn && index < MAX_MISSES_SHOWN && json_is_string(reason))
            clr_cli_warn("a program was not learned: %s", json_string_value(reason));
}

static int report(const clr_layer_runner *runner, const json_t *given)
{
    bool learn = clr_json_flag(given, "learn");
    json_t *summary = clr_exec_summary(runner);
    warn(runner, summary, learn);
    bool as_json = clr_json_flag(given, "json");
    bool as_text =
        !as_json && clr_layer_runner_was_loaded(runner) && !clr_json_flag(given, "quiet");
    if (as_json)
        clr_cli_print_json(summary);
    if (as_text)
        print_summary(summary, learn);
    if (as_text && clr_json_flag(given, "tuned"))
        print_tuned(json_object_get(summary, "tuned"));
    clrec_error error;
    const char *path = clr_json_string(given, "report", NULL);
    bool saved = !path || clr_summary_save(summary, path, &error) == CLREC_OK;
    json_decref(summary);
    return saved ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static int run(const clr_arguments *arguments)
{
    const json_t *given = arguments->options;
    clr_layer_runner runner = {0};
    clrec_error error;
    const clr_exec_options exec = {.folder = arguments->operands[0],
                                   .learn = clr_json_flag(given, "learn"),
                                   .preload = clr_json_flag(given, "preload"),
                                   .tuned = clr_json_flag(given, "tuned")};
    clrec_status status = clr_layer_runner_open_exec(&runner, &exec, &error);
    if (status == CLREC_OK)
        status =
            clr_layer_runner_run(&runner, arguments->rest, clr_json_flag(given, "json"), &error);
    int code = status == CLREC_OK ? report(&runner, given) : clr_cli_fail(&error);
    code = runner.exit_code ? runner.exit_code : code;
    clr_layer_runner_close(&runner);
    return code;
}

const clr_command clr_command_exec = {
    .name = "exec",
    .operands = "DIR",
    .summary = "Run an unchanged program, and answer its builds with stored binaries",
    .details = "A build matches on its source, includes, options, device and driver; any other "
               "compiles as usual. Hits and misses go to stderr. The exit status is the program's.",
    .example = "clrecords exec kernels --learn -- python3 model.py",
    .options = options,
    .min_operands = 1,
    .max_operands = 1,
    .takes_program = true,
    .run = run,
};
