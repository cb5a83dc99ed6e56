#include "tools/jobs/console.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "tools/cli/output.h"
#include "tools/jobs/summary_text.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const int64_t LOG_PERIOD_NS = 2 * CLR_NS_PER_S;

void clr_console_end_progress(clr_console *console)
{
    if (console->line_is_open)
        fputs("\r\033[K", stderr);
    console->line_is_open = false;
}

/* A terminal gets one line that is rewritten in place, and a log gets a line now and then. */
static void show_progress(clr_console *console, const clr_search_progress *progress)
{
    if (clr_now_ns() < console->progress_due_ns)
        return;
    bool terminal = isatty(STDERR_FILENO);
    clr_text line = {0};
    clr_progress_text(progress, &line);
    clr_console_end_progress(console);
    fprintf(stderr, terminal ? "%s" : "%s\n", clr_text_string(&line));
    clr_text_free(&line);
    console->line_is_open = terminal;
    console->progress_due_ns = terminal ? 0 : clr_now_ns() + LOG_PERIOD_NS;
}

static void on_event(void *context, const clr_session_event *event)
{
    clr_console *console = context;
    switch (event->kind) {
    case CLR_SESSION_PROGRESS:
        show_progress(console, &event->progress);
        break;
    case CLR_SESSION_WARNING:
        clr_console_end_progress(console);
        clr_cli_warn("%s", event->message);
        break;
    case CLR_SESSION_DAMAGE:
        clr_console_end_progress(console);
        clr_cli_warn_of_damage(&console->damage_count, event->message);
        break;
    case CLR_SESSION_RESULT:
        json_array_append(console->results, event->result);
        break;
    }
}

clrec_status clr_console_open(clr_console *console, const clr_arguments *arguments,
                              const char *store_path, clr_session_access access, clrec_error *error)
{
    /* Past a file-size limit a write should fail with a message, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    *console = (clr_console){.results = clr_must(json_array())};
    clr_session_options options = {
        .workers = arguments->options,
        .store_path = store_path,
        .access = access,
        .keep_all = strcmp(clr_json_string(arguments->options, "keep", "best"), "all") == 0,
        .on_event = on_event,
        .context = console};
    return clr_session_open(&options, &console->session, error);
}

void clr_console_close(clr_console *console)
{
    clr_console_end_progress(console);
    clr_session_close(console->session);
    json_decref(console->results);
    *console = (clr_console){0};
}
