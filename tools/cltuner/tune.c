#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tools/cli/pool_options.h"
#include "tuner/session/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const clr_option OPTIONS[] = {
    {"records", CLR_OPTION_TEXT, "DIR", "the store (default ./tuning-records)"},
    {"shape", CLR_OPTION_VALUES, "m=64,...", "a shape to tune for; may be repeated"},
    {"strategy", CLR_OPTION_CHOICE, CLR_SEARCH_STRATEGIES, "how to search (default auto)"},
    {"budget", CLR_OPTION_POSITIVE, "VARIANTS", "trials for each shape, resumed ones included"},
    {"time-limit", CLR_OPTION_SECONDS, "S", "end the search after this long; the finals follow"},
    {"seed", CLR_OPTION_NUMBER, "N", "of the search (default 0)"},
    {"keep", CLR_OPTION_CHOICE, "best|all", "which binaries stay in the store (default best)"},
    {"shard", CLR_OPTION_TEXT, "I/N", "search part I of N, counted from 0"},
    {"search-local", CLR_OPTION_FLAG, NULL, "also vary the local size"},
    {"no-race", CLR_OPTION_FLAG, NULL, "time every variant in full, however slow"},
    {"hw", CLR_OPTION_TEXT, "FILE",
     "use this hw.json in place of a probe, with any --bench figures"},
    CLR_POOL_OPTIONS,
    {0},
};

typedef struct tuning {
    const clr_arguments *arguments;
    clr_spec spec;
    clr_session session;
    clr_run_options options;
    double time_limit_s;
    json_t *given_hw;
    json_t *summaries;
} tuning;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    static const char notice[] = "\nStoring the best so far; interrupt again to quit at once.\n";
    interrupted = number;
    if (write(STDERR_FILENO, notice, sizeof notice - 1) < 0)
        return;
}

static void show_progress(const clr_run *run)
{
    if (!clr_cli_progress_is_due())
        return;
    clr_text line = {0};
    clr_progress_text(run, &line);
    clr_cli_progress(clr_text_string(&line));
    clr_text_free(&line);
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

static clrec_status read_options(tuning *self, clrec_error *error)
{
    const json_t *given = self->arguments->options;
    const clr_spec *spec = &self->spec;
    self->options = (clr_run_options){
        .shapes = json_object_get(given, "shape"),
        .search = {.strategy = clr_json_string(given, "strategy", spec->strategy),
                   .seed = (uint64_t)clr_json_int(given, "seed", 0),
                   .budget = (uint64_t)clr_json_int(given, "budget", (int64_t)spec->budget)},
        .budget_fraction = spec->budget_fraction,
        .race = !clr_json_flag(given, "no-race"),
        .began_ns = self->options.began_ns,
        .interrupted = &interrupted,
        .progress = show_progress};
    self->time_limit_s = clr_json_number(given, "time-limit", spec->time_limit_s);
    if (json_object_get(given, "hw"))
        CLR_TRY(clr_user_json_load(clr_json_string(given, "hw", ""), &self->given_hw, error));
    return read_shard(clr_json_string(given, "shard", "0/1"), &self->options.search, error);
}

static bool describes(const json_t *hw, const clr_pool *pool)
{
    clr_identity identity;
    return clr_identity_from_json(json_object_get(hw, "identity"), &identity, NULL) == CLREC_OK &&
           clr_digest_equal(&identity.model_key, &clr_pool_identity(pool)->model_key);
}

/* --hw stands in for the probe. A hw.json that merely lies here lends only its --bench figures. */
static clrec_status choose_hw(const tuning *self, json_t **hw, clrec_error *error)
{
    const clr_pool *pool = self->session.pool;
    if (describes(self->given_hw, pool)) {
        *hw = json_incref(self->given_hw);
        return CLREC_OK;
    }
    if (self->given_hw && clr_pool_model_count(pool) == 1)
        return clr_fail(error, CLREC_BAD_INPUT, "%s is not of %s; make it anew with clprobe",
                        clr_json_string(self->arguments->options, "hw", ""),
                        clr_pool_identity(pool)->name);
    *hw = clr_must(json_copy((json_t *)clr_pool_hw(pool)));
    json_t *nearby = NULL;
    clrec_error ignored;
    if (clr_user_json_load("hw.json", &nearby, &ignored) == CLREC_OK && describes(nearby, pool) &&
        json_object_get(nearby, "bench"))
        json_object_set(*hw, "bench", json_object_get(nearby, "bench"));
    json_decref(nearby);
    return CLREC_OK;
}

static clrec_status tune_model(tuning *self, size_t model, clrec_error *error)
{
    json_t *hw = NULL;
    clr_cli_choose_model(&self->session, model);
    CLR_TRY(choose_hw(self, &hw, error));
    self->session.hw = hw;
    clr_run_options options = self->options;
    if (self->time_limit_s > 0)
        options.deadline_ns =
            options.began_ns + (int64_t)(1e9 * self->time_limit_s * (double)(model + 1) /
                                         (double)clr_pool_model_count(self->session.pool));
    if (model)
        options.began_ns = clr_now_ns();
    clr_run run;
    clrec_status status = clr_run_tune(&run, &self->session, &self->spec, &options, error);
    if (status == CLREC_OK)
        json_array_append_new(self->summaries, clr_run_summary(&run));
    clr_run_clear(&run);
    json_decref(hw);
    return status;
}

static clrec_status tune(tuning *self, clrec_error *error)
{
    const json_t *given = self->arguments->options;
    CLR_TRY(clr_spec_load(self->arguments->operands[0], &self->spec, error));
    if (self->spec.not_runnable)
        return clr_fail(error, CLREC_BAD_INPUT, "%s", self->spec.not_runnable);
    if (clr_json_flag(given, "search-local"))
        CLR_TRY(clr_spec_search_local(&self->spec, error));
    CLR_TRY(read_options(self, error));
    CLR_TRY(clr_cli_open_session(self->arguments,
                                 clr_json_string(given, "records", "tuning-records"),
                                 &self->session, error));
    self->session.keep_all = strcmp(clr_json_string(given, "keep", "best"), "all") == 0;
    struct sigaction once = {.sa_handler = note_interrupt,
                             .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    for (size_t i = 0; i < clr_pool_model_count(self->session.pool) && !(i && interrupted); i++)
        CLR_TRY(tune_model(self, i, error));
    return CLREC_OK;
}

static int report(const tuning *self)
{
    int code = CLR_EXIT_DONE;
    clr_text text = {0};
    for (size_t i = 0; i < json_array_size(self->summaries); i++) {
        const json_t *summary = json_array_get(self->summaries, i);
        const json_t *shapes = json_object_get(summary, "shapes");
        clr_summary_text(summary, &text);
        for (size_t k = 0; k < json_array_size(shapes); k++)
            if (json_is_null(json_object_get(json_array_get(shapes, k), "best")))
                code = CLR_EXIT_NOTHING_FOUND;
    }
    bool as_json = clr_json_flag(self->arguments->options, "json");
    if (as_json) {
        json_t *first = clr_must(json_copy(json_array_get(self->summaries, 0)));
        if (json_array_size(self->summaries) > 1)
            json_object_set(first, "devices", self->summaries);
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

static int run(const clr_arguments *arguments)
{
    tuning self = {.arguments = arguments,
                   .options.began_ns = clr_now_ns(),
                   .summaries = clr_must(json_array())};
    clrec_error error;
    clrec_status status = tune(&self, &error);
    clr_cli_progress(NULL);
    if (status == CLREC_NOT_FOUND && clr_json_flag(arguments->options, "json")) {
        json_t *nothing = clr_empty_summary();
        clr_cli_print_json(nothing);
        json_decref(nothing);
    }
    int code = status == CLREC_OK ? report(&self) : clr_cli_fail(&error);
    clr_cli_close_session(&self.session);
    clr_spec_clear(&self.spec);
    json_decref(self.given_hw);
    json_decref(self.summaries);
    return code;
}

const clr_command clr_command_tune = {
    .name = "tune",
    .operands = "SPEC",
    .summary = "Search for the fastest correct variant, and store it with its binary",
    .details = "SPEC is a spec file, a T1 file or a template's name. The same command resumes.",
    .example = "cltuner tune gemm --device 0 --shape m=512,n=512,k=512 --records out",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
