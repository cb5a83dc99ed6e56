#include "probe/facts/hw_file.h"
#include "records/base/clock.h"
#include "records/base/file.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/text/user_json.h"
#include "tools/cli/commands.h"
#include "tools/jobs/console.h"
#include "tools/jobs/folder_text.h"
#include "tools/jobs/range_text.h"
#include "tools/jobs/summary_text.h"
#include "tuner/hints/file.h"
#include "tuner/range/range_job.h"
#include "tuner/spec/spec_set.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const clr_option OPTIONS[] = {
    {"records", CLR_OPTION_TEXT, "DIR",
     "the store (default: the folder given, else ./tuning-records)"},
    {"shape", CLR_OPTION_VALUES, "m=64,...",
     "a shape to tune for, or a range as m=1..8192; may be repeated"},
    {"shapes", CLR_OPTION_TEXT, "CSV",
     "tune for these shapes: a column for each variable, and a weight"},
    {"max-binaries", CLR_OPTION_POSITIVE, "N", "how many a range or a CSV keeps (default 16)"},
    {"save-times", CLR_OPTION_TEXT, "CSV", "write every time that a range or a CSV took"},
    {"strategy", CLR_OPTION_CHOICE, CLR_SEARCH_STRATEGIES, "how to search (default auto)"},
    {"budget", CLR_OPTION_POSITIVE, "VARIANTS", "trials for each shape, resumed ones included"},
    {"time-limit", CLR_OPTION_SECONDS, "S",
     "end the search after this long; for a range, a CSV or a folder, the whole command"},
    {"seed", CLR_OPTION_NUMBER, "N", "of the search (default 0)"},
    {"hints", CLR_OPTION_TEXTS, "FILE", "first try what was fast elsewhere; may be repeated"},
    {"no-hints", CLR_OPTION_FLAG, NULL, "use neither the spec's hints nor other shapes' trials"},
    {"keep", CLR_OPTION_CHOICE, "best|all", "which binaries stay in the store (default best)"},
    {"shard", CLR_OPTION_TEXT, "I/N", "search part I of N, counted from 0"},
    {"search-local", CLR_OPTION_FLAG, NULL, "also vary the local size"},
    {"retry-failed", CLR_OPTION_FLAG, NULL, "try the variants that failed in earlier runs again"},
    {"no-race", CLR_OPTION_FLAG, NULL, "time every variant in full, however slow"},
    {"hw", CLR_OPTION_TEXT, "FILE",
     "use this hw.json in place of a probe, with any --bench figures"},
    CLR_MAX_LAUNCH_OPTION,
    CLR_SESSION_OPTIONS,
    {0},
};

typedef struct tune_command {
    clr_spec spec;
    bool is_folder;
    clr_spec_set folder;  /* its specs, in place of `spec` */
    json_t *folder_specs; /* what became of each */
    json_t *hw, *nearby_hw;
    json_t *shape_sets; /* for a range tuning; else NULL */
    clr_console console;
} tune_command;

/* The session whose job is running, for the signal handler. */
static clr_session *_Atomic running;

static void on_interrupt(int number)
{
    static const char notice[] = "\nStoring the best so far; interrupt again to quit at once.\n";
    (void)number;
    clr_session *session = running;
    if (session)
        clr_session_interrupt(session);
    if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0)
        return;
}

static clrec_status read_shard(const char *text, clr_search_options *search, clrec_error *error)
{
    char *slash;
    char *end = NULL;
    long long index = strtoll(text, &slash, 10);
    long long count = slash != text && *slash == '/' ? strtoll(slash + 1, &end, 10) : 0;
    if (!end || *end || index < 0 || index >= count || count > UINT32_MAX)
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--shard takes I/N with I from 0 to N - 1, such as 0/4, not '%s'", text);
    search->shard_index = (uint32_t)index;
    search->shard_count = (uint32_t)count;
    return CLREC_OK;
}

static clrec_status load_specs(tune_command *self, const clr_arguments *arguments,
                               clr_tune_job *job, clrec_error *error)
{
    const json_t *given = arguments->options;
    bool search_local = clr_json_flag(given, "search-local");
    self->is_folder = clr_spec_set_is_folder(arguments->operands[0]);
    if (!self->is_folder) {
        CLR_TRY(clr_spec_load_runnable(arguments->operands[0], &self->spec, error));
        return search_local ? clr_spec_search_local(&self->spec, error) : CLREC_OK;
    }
    if (job->shapes || json_object_get(given, "shapes"))
        return clr_fail(
            error, CLREC_BAD_INPUT,
            "a folder's specs are tuned at their own shapes; name one spec to give it others");
    CLR_TRY(clr_spec_set_load(arguments->operands[0], &self->folder, error));
    clr_spec_set_search_local(&self->folder, search_local);
    clr_cli_warn_each(self->folder.warnings);
    job->spec = self->folder.specs;
    return CLREC_OK;
}

static clrec_status add_hints(tune_command *self, const json_t *given, clrec_error *error)
{
    const json_t *paths = json_object_get(given, "hints");
    clr_spec *specs = self->is_folder ? self->folder.specs : &self->spec;
    size_t count = self->is_folder ? self->folder.count : 1;
    json_t *entries = clr_must(json_array());
    clrec_status status = clr_hints_read(paths, entries, error);
    for (size_t i = 0; i < count && status == CLREC_OK; i++)
        clr_spec_add_hints(&specs[i], entries, clr_json_flag(given, "no-hints"));
    char *warning =
        status == CLREC_OK && paths ? clr_specs_hints_warning(specs, count, entries) : NULL;
    if (warning)
        clr_cli_warn("%s", warning);
    free(warning);
    json_decref(entries);
    return status;
}

static clrec_status read_job(tune_command *self, const clr_arguments *arguments, clr_tune_job *job,
                             clrec_error *error)
{
    const json_t *given = arguments->options;
    *job = (clr_tune_job){.spec = &self->spec,
                          .shapes = json_object_get(given, "shape"),
                          .search = {.strategy = clr_json_string(given, "strategy", NULL),
                                     .seed = (uint64_t)clr_json_int(given, "seed", 0),
                                     .budget = (uint64_t)clr_json_int(given, "budget", 0)},
                          .time_limit_s = clr_json_number(given, "time-limit", 0),
                          .began_ns = clr_now_ns(),
                          .no_race = clr_json_flag(given, "no-race"),
                          .hw_name = clr_json_string(given, "hw", NULL)};
    CLR_TRY(load_specs(self, arguments, job, error));
    CLR_TRY(add_hints(self, given, error));
    if (job->hw_name)
        CLR_TRY(clr_hw_file_read(job->hw_name, &self->hw, error));
    job->hw = self->hw;
    /* A hw.json in the working folder was not asked for, so only its --bench figures are used. */
    clrec_error ignored;
    if (clr_user_json_load("hw.json", &self->nearby_hw, &ignored) == CLREC_OK)
        job->bench_hw = self->nearby_hw;
    return read_shard(clr_json_string(given, "shard", "0/1"), &job->search, error);
}

/* Several plain shapes are a list too if they are to share a number of binaries. */
static clrec_status read_shape_sets(tune_command *self, const json_t *given, clrec_error *error)
{
    const json_t *shapes = json_object_get(given, "shape");
    const char *csv = clr_json_string(given, "shapes", NULL);
    bool is_limited = json_object_get(given, "max-binaries");
    if (csv || (shapes && (is_limited || clr_shapes_have_range(self->spec.op, shapes))))
        return clr_shape_sets_read(self->spec.op, shapes, csv, &self->shape_sets, error);
    if (is_limited || json_object_get(given, "save-times"))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "--%s needs a range, as in --shape n=16..4096, or --shapes",
                        is_limited ? "max-binaries" : "save-times");
    return CLREC_OK;
}

static clrec_status tune_range(const tune_command *self, const json_t *given,
                               const clr_tune_job *tune_job, clrec_error *error)
{
    const char *path = clr_json_string(given, "save-times", NULL);
    clr_text times = {0};
    clr_range_job job = {.tune = *tune_job,
                         .sets = self->shape_sets,
                         .max_binaries = (size_t)clr_json_int(given, "max-binaries", 0),
                         .times = path ? &times : NULL};
    clrec_status status = clr_session_tune_range(self->console.session, &job, error);
    if (status == CLREC_OK && path)
        status = clr_file_publish(path, clr_text_string(&times), times.size, error);
    clr_text_free(&times);
    return status;
}

static clrec_status tune(tune_command *self, const clr_arguments *arguments, clrec_error *error)
{
    clr_tune_job job;
    CLR_TRY(read_job(self, arguments, &job, error));
    CLR_TRY(read_shape_sets(self, arguments->options, error));
    const char *records = clr_json_string(
        arguments->options, "records", self->is_folder ? arguments->operands[0] : "tuning-records");
    CLR_TRY(clr_console_open(&self->console, arguments, records, CLR_SESSION_CREATE, error));
    running = self->console.session;
    struct sigaction once = {.sa_handler = on_interrupt,
                             .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    clr_session *session = self->console.session;
    clrec_status status =
        self->is_folder
            ? clr_session_tune_folder(session, &job, self->folder.count, &self->folder_specs, error)
        : self->shape_sets ? tune_range(self, arguments->options, &job, error)
                           : clr_session_tune(session, &job, error);
    running = NULL;
    clr_console_end_progress(&self->console);
    return status;
}

static int report(json_t *summaries, bool as_json)
{
    int code = CLR_EXIT_DONE;
    clr_text text = {0};
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        const json_t *summary = json_array_get(summaries, i);
        const json_t *shapes = json_object_get(summary, "shapes");
        if (json_object_get(summary, "range")) {
            clr_range_text(summary, &text);
            if (json_is_null(json_object_get(summary, "best")))
                code = CLR_EXIT_NOTHING_FOUND;
        }
        clr_summary_text(summary, &text);
        for (size_t k = 0; k < json_array_size(shapes); k++) {
            const json_t *shape = json_array_get(shapes, k);
            if (json_is_null(json_object_get(shape, "best")) &&
                !clr_json_flag(shape, "empty_shard"))
                code = CLR_EXIT_NOTHING_FOUND;
        }
    }
    if (as_json) {
        json_t *first = clr_must(json_copy(json_array_get(summaries, 0)));
        if (json_array_size(summaries) > 1)
            json_object_set(first, "devices", summaries);
        clr_cli_print_json(first);
        json_decref(first);
    }
    if (!as_json || code != CLR_EXIT_DONE)
        fputs(clr_text_string(&text), as_json ? stderr : stdout);
    fflush(stdout);
    if (code != CLR_EXIT_DONE)
        fputs("error: no variant works; the summary says why\n", stderr);
    clr_text_free(&text);
    return code;
}

static int report_folder(json_t *specs, const json_t *summaries, bool as_json)
{
    clr_text text = {0};
    clr_folder_attach_results(specs, summaries);
    size_t failed = clr_folder_text(specs, &text);
    if (as_json) {
        json_t *summary = clr_must(json_pack("{sO}", "specs", specs));
        clr_cli_print_json(summary);
        json_decref(summary);
    }
    if (!as_json || failed)
        fputs(clr_text_string(&text), as_json ? stderr : stdout);
    fflush(stdout);
    if (failed)
        fprintf(stderr, "error: %zu of the specs got no record\n", failed);
    clr_text_free(&text);
    return failed ? CLR_EXIT_NOTHING_FOUND : CLR_EXIT_DONE;
}

static int run(const clr_arguments *arguments)
{
    tune_command self = {0};
    bool as_json = clr_json_flag(arguments->options, "json");
    clrec_error error;
    clrec_status status = tune(&self, arguments, &error);
    if (status == CLREC_NOT_FOUND && as_json) {
        json_t *nothing = clr_session_empty_summary();
        clr_cli_print_json(nothing);
        json_decref(nothing);
    }
    int code = status != CLREC_OK ? clr_cli_fail(&error)
               : self.is_folder   ? report_folder(self.folder_specs, self.console.results, as_json)
                                  : report(self.console.results, as_json);
    clr_console_close(&self.console);
    clr_spec_clear(&self.spec);
    clr_spec_set_clear(&self.folder);
    json_decref(self.folder_specs);
    json_decref(self.hw);
    json_decref(self.nearby_hw);
    json_decref(self.shape_sets);
    return code;
}

const clr_command clr_command_tune = {
    .name = "tune",
    .operands = "SPEC|FOLDER",
    .summary = "Search for the fastest correct variant, and store it with its binary",
    .details = "SPEC is a spec file, a T1 file or a template's name. In a FOLDER, such as a "
               "capture, every spec is tuned; one without parameters gets --search-local. "
               "The same command resumes.",
    .example = "cltuner tune gemm --device 0 --shape m=512,n=512,k=512 --records out",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
