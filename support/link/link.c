#include "support/link/link.h"

#include "records/base/clock.h"
#include "support/link/launcher_command.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_BANNER_BYTES = 1 << 20,
    /* Logging in or waiting in a cluster's queue may take this many times the link's timeout. */
    GREETING_TIMEOUTS = 10,
    GRACE_MS = 2000
};

const char *clr_link_name(const clr_link *link)
{
    return link->via ? link->via : "the local worker";
}

clrec_status clr_link_init(clr_link *link, const char *via, const char *worker_path,
                           double timeout_s, clrec_error *error)
{
    *link = (clr_link){.via = via,
                       .timeout_ns = (int64_t)(timeout_s * 1e9),
                       .channel = {.in = -1, .out = -1},
                       .output = -1};
    return clr_launcher_command(via, worker_path, &link->words, error);
}

static clrec_status start_launcher(clr_link *link, const int streams[3], clrec_error *error)
{
    clr_process_options options = {.name = link->words[0],
                                   .streams = {streams[0], streams[1], streams[2]},
                                   .parent_death_signal = SIGTERM};
    CLR_TRY(clr_process_fork(&options, &link->launcher, error));
    if (link->launcher.pid)
        return CLREC_OK;
    /* After Ctrl-C the tuner still needs its workers, to store the best variant so far. */
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_DFL);
    clr_process_exec(link->words);
}

clrec_status clr_link_open(clr_link *link, clrec_error *error)
{
    signal(SIGPIPE, SIG_IGN);
    int ours[3] = {-1, -1, -1};
    int theirs[3] = {-1, -1, -1};
    int made = 0;
    for (int ends[2]; made < 3 && pipe2(ends, O_CLOEXEC) == 0; made++) {
        ours[made] = ends[made == STDIN_FILENO];
        theirs[made] = ends[made != STDIN_FILENO];
        clr_fd_never_block(ours[made]);
    }
    clrec_status status = made == 3 ? start_launcher(link, theirs, error)
                                    : clr_fail_errno(error, "cannot start %s", link->words[0]);
    for (int i = 0; i < made; i++)
        close(theirs[i]);
    link->channel = (clr_channel){.out = ours[0], .in = ours[1]};
    link->output = ours[2];
    link->got_greeting = link->got_hello = link->ended = false;
    link->heard_ns = clr_now_ns();
    if (status != CLREC_OK)
        clr_link_close(link);
    return status;
}

void clr_link_watch(const clr_link *link, struct pollfd fds[CLR_LINK_FDS])
{
    bool writing = clr_channel_has_queued(&link->channel);
    fds[0] = (struct pollfd){.fd = link->channel.in, .events = POLLIN};
    fds[1] = (struct pollfd){.fd = writing ? link->channel.out : -1, .events = POLLOUT};
    fds[2] = (struct pollfd){.fd = link->output, .events = POLLIN};
}

void clr_link_transfer(clr_link *link, const struct pollfd fds[CLR_LINK_FDS])
{
    if (fds[2].revents)
        clr_fd_read_tail(&link->output, &link->output_tail);
    /* A failed write shows at the reading end, after the messages that are still on their way. */
    if (fds[1].revents && !clr_channel_flush(&link->channel))
        link->channel.sent = link->channel.queued.size;
    if (fds[0].revents) {
        link->ended = !clr_channel_read(&link->channel);
        link->heard_ns = clr_now_ns();
    }
}

/* Skips a login banner, and checks the greeting that follows it. */
static clrec_status read_greeting(clr_link *link, clrec_error *error)
{
    const clr_text *text = &link->channel.received;
    const char *bytes = clr_text_string(text);
    const char *found = memmem(bytes, text->size, CLR_GREETING, strlen(CLR_GREETING));
    const char *end = found ? strchr(found, '\n') : NULL;
    if (!end)
        return text->size > MAX_BANNER_BYTES
                   ? clr_fail(error, CLREC_FAILED, "it prints a lot, but is no cltuner worker")
                   : CLREC_OK;
    char *release;
    long protocol = strtol(found + strlen(CLR_GREETING), &release, 10);
    if (protocol != CLR_PROTOCOL)
        return clr_fail(error, CLREC_FAILED,
                        "its cltuner%.*s speaks protocol %ld, and this one protocol %d. Install "
                        "cltuner " CLR_VERSION " there, or name it with --worker-path",
                        (int)strspn(release, " 0123456789."), release, protocol, CLR_PROTOCOL);
    if (end[-1] == '\r')
        return clr_fail(error, CLREC_FAILED,
                        "a terminal is in the way and would change the data; turn it off, as with "
                        "'ssh -T' or 'adb shell -T'");
    link->channel.taken = (size_t)(end + 1 - bytes);
    link->got_greeting = true;
    return CLREC_OK;
}

static clrec_status fail_ended(clr_link *link, clrec_error *error)
{
    struct pollfd last_output = {.fd = link->output, .events = POLLIN};
    if (link->output >= 0 && poll(&last_output, 1, 100) > 0)
        clr_fd_read_tail(&link->output, &link->output_tail);
    clr_text *printed =
        link->output_tail.size || link->got_greeting ? &link->output_tail : &link->channel.received;
    int size = printed->size < 1200 ? (int)printed->size : 1200;
    while (size && strchr("\r\n", printed->data[size - 1]))
        size--;
    if (link->got_greeting)
        return clr_fail(error, CLREC_FAILED, "the link dropped%s%.*s", size ? ": " : "", size,
                        clr_text_string(printed));
    return clr_fail(error, CLREC_FAILED,
                    "no worker started%s%.*s\nCheck that the command works, and install "
                    "cltuner " CLR_VERSION " on the PATH there or name it with --worker-path",
                    size ? ": " : "", size, clr_text_string(printed));
}

/* We send nothing until the hello arrives, so without one both ends would wait for ever. */
static clrec_status check_hello(clr_link *link, clr_message *message, clrec_error *error)
{
    link->got_hello |= clr_message_is(message, "hello");
    if (link->got_hello)
        return CLREC_OK;
    json_decref(message->head);
    message->head = NULL;
    return clr_fail(error, CLREC_DAMAGED, "the worker did not begin with a hello");
}

static clrec_status next(clr_link *link, clr_message *message, clrec_error *error)
{
    if (!link->got_greeting)
        CLR_TRY(read_greeting(link, error));
    if (link->got_greeting)
        CLR_TRY(clr_channel_next(&link->channel, message, error));
    if (message->head)
        return check_hello(link, message, error);
    if (link->ended)
        return fail_ended(link, error);
    int64_t limit_ns = link->timeout_ns * (link->got_greeting ? 1 : GREETING_TIMEOUTS);
    struct pollfd waiting = {.fd = link->channel.in, .events = POLLIN};
    if (clr_now_ns() - link->heard_ns > limit_ns && poll(&waiting, 1, 0) == 0)
        return clr_fail(error, CLREC_FAILED, "%s for %g s (see --link-timeout)",
                        link->got_greeting ? "the link stalled" : "no worker answered",
                        (double)limit_ns / 1e9);
    return CLREC_OK;
}

clrec_status clr_link_next(clr_link *link, clr_message *message, clrec_error *error)
{
    message->head = NULL;
    clrec_status status = next(link, message, error);
    if (status != CLREC_OK)
        clr_error_prefix(error, "%s", clr_link_name(link));
    return status;
}

static void close_within(clr_link *link, int grace_ms)
{
    /* The end of its input tells a worker to stop, through any launcher. */
    clr_channel_close(&link->channel);
    if (link->launcher.pid && !clr_process_reap(&link->launcher, grace_ms, NULL)) {
        clr_process_signal(&link->launcher, SIGTERM);
        if (!clr_process_reap(&link->launcher, GRACE_MS / 4, NULL)) {
            clr_process_signal(&link->launcher, SIGKILL);
            clr_process_reap(&link->launcher, CLR_WAIT_FOREVER, NULL);
        }
    }
    if (link->output >= 0)
        close(link->output);
    link->output = -1;
    clr_text_free(&link->output_tail);
}

void clr_link_close(clr_link *link)
{
    close_within(link, GRACE_MS);
}

void clr_link_abort(clr_link *link)
{
    close_within(link, 0);
}

void clr_link_destroy(clr_link *link)
{
    clr_link_close(link);
    clr_words_free(link->words);
    link->words = NULL;
}
