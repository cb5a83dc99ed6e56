#include "support/base/alloc.h"
#include "support/text/user_json.h"
#include "tools/cli/commands.h"
#include "tools/jobs/console.h"
#include "tuner/serve/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, BUSY_WAIT_MS = 5, IDLE_WAIT_MS = 200 };

static const clr_option OPTIONS[] = {
    {"records", CLR_OPTION_TEXT, "DIR", "the store (default ./tuning-records)"},
    CLR_MAX_LAUNCH_OPTION,
    CLR_SESSION_OPTIONS,
    {0},
};

typedef struct line_reader {
    char block[READ_BYTES];
    size_t at, size; /* the part of `block` that is not in `line` yet */
    clr_text line;
    bool ended;
} line_reader;

/* For the signal handler. */
static clr_server *_Atomic running;

static void on_interrupt(int number)
{
    (void)number;
    clr_server *server = running;
    if (server)
        clr_server_interrupt(server);
}

/* If nobody reads the replies any more, what was measured is still stored. */
static void print_reply(void *context, const json_t *reply)
{
    (void)context;
    if (json_dumpf(reply, stdout, JSON_COMPACT) != 0 || putchar('\n') == EOF || fflush(stdout) != 0)
        on_interrupt(SIGPIPE);
}

static void read_block(line_reader *reader, int limit_ms)
{
    if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, limit_ms) <= 0)
        return;
    ssize_t size = read(STDIN_FILENO, reader->block, sizeof reader->block);
    reader->ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    reader->at = 0;
    reader->size = size > 0 ? (size_t)size : 0;
}

/* True once `line` is whole. Of one that is too long, it keeps just enough to have it refused. */
static bool read_line(line_reader *reader, int limit_ms)
{
    for (;; limit_ms = 0) {
        if (reader->at == reader->size)
            read_block(reader, limit_ms);
        if (reader->at == reader->size)
            return reader->ended;
        const char *start = reader->block + reader->at;
        const char *end = memchr(start, '\n', reader->size - reader->at);
        size_t size = end ? (size_t)(end - start) : reader->size - reader->at;
        if (reader->line.size <= CLR_MAX_JSON_BYTES)
            clr_text_append(&reader->line, start, size);
        clr_must(clr_text_reserve(&reader->line, 0));
        reader->at += size + (end != NULL);
        if (end)
            return true;
    }
}

static void serve(clr_server *server)
{
    line_reader reader = {0};
    while (!reader.ended && !clr_server_is_interrupted(server)) {
        bool busy = clr_server_is_busy(server);
        bool has_line = !clr_server_is_full(server) && read_line(&reader, busy ? 0 : IDLE_WAIT_MS);
        if (has_line) {
            clr_server_take(server, &reader.line);
            clr_text_free(&reader.line);
        }
        clr_server_step(server, busy && !has_line ? BUSY_WAIT_MS : 0);
    }
    clr_text_free(&reader.line);
}

static int run(const clr_arguments *arguments)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    clr_server *server;
    clrec_error error;
    if (clr_server_open(arguments->options,
                        clr_json_string(arguments->options, "records", "tuning-records"),
                        print_reply, NULL, &server, &error) != CLREC_OK)
        return clr_cli_fail(&error);
    running = server;
    struct sigaction once = {.sa_handler = on_interrupt,
                             .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    serve(server);
    clr_server_finish(server);
    running = NULL;
    clr_server_close(server);
    return ferror(stdout) ? CLR_EXIT_FAILED : CLR_EXIT_DONE;
}

const clr_command clr_command_serve = {
    .name = "serve",
    .summary = "Keep workers running, and measure the candidates that a scheduler sends",
    .details = "Jobs are lines of JSON on stdin, and replies lines of JSON on stdout.",
    .example = "cltuner serve --device 0 --records out < jobs.jsonl",
    .options = OPTIONS,
    .run = run,
};
