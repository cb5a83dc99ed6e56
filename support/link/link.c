#include "support/link/link.h"

#include "records/base/clock.h"
#include "support/link/launcher_command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_BANNER_BYTES = 1 << 20,
    /* Logging in, or a place in a cluster's queue, takes longer than any pause in a link. */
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
    return clr_worker_words(via, worker_path, &link->words, error);
}

static _Noreturn void become_launcher(char **words, const int ends[3], pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(1);
    /* Ctrl-C is the coordinator's: it still needs its workers to store the best so far. */
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_DFL);
    for (int fd = 0; fd < 3; fd++) {
        dup2(ends[fd], fd);
        /* For an end that had this number already, because ours was closed. */
        fcntl(fd, F_SETFD, 0);
    }
    execvp(words[0], words);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", words[0], strerror(errno));
    _exit(127);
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
    pid_t parent = getpid();
    pid_t launcher = made == 3 ? fork() : -1;
    if (launcher == 0)
        become_launcher(link->words, theirs, parent);
    clrec_status status =
        launcher < 0 ? clr_fail_errno(error, "cannot start %s", link->words[0]) : CLREC_OK;
    for (int i = 0; i < made; i++)
        close(theirs[i]);
    link->channel = (clr_channel){.out = ours[0], .in = ours[1]};
    link->output = ours[2];
    link->launcher = launcher > 0 ? launcher : 0;
    link->greeted = link->introduced = link->ended = false;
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

/* Skips a login banner, up to and with the worker's first line. */
static clrec_status read_greeting(clr_link *link, clrec_error *error)
{
    const clr_text *text = &link->channel.received;
    const char *bytes = clr_text_string(text);
    const char *found = memmem(bytes, text->size, CLR_GREETING, strlen(CLR_GREETING));
    const char *end = found ? strchr(found, '\n') : NULL;
    if (!end)
        return text->size > LONGEST_BANNER_BYTES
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
    link->greeted = true;
    return CLREC_OK;
}

static clrec_status fail_ended(clr_link *link, clrec_error *error)
{
    struct pollfd last_words = {.fd = link->output, .events = POLLIN};
    if (link->output >= 0 && poll(&last_words, 1, 100) > 0)
        clr_fd_read_tail(&link->output, &link->output_tail);
    clr_text *said =
        link->output_tail.size || link->greeted ? &link->output_tail : &link->channel.received;
    int size = said->size < 1200 ? (int)said->size : 1200;
    while (size && strchr("\r\n", said->data[size - 1]))
        size--;
    if (link->greeted)
        return clr_fail(error, CLREC_FAILED, "the link dropped%s%.*s", size ? ": " : "", size,
                        clr_text_string(said));
    return clr_fail(error, CLREC_FAILED,
                    "no worker started%s%.*s\nCheck that the command works, and install "
                    "cltuner " CLR_VERSION " on the PATH there or name it with --worker-path",
                    size ? ": " : "", size, clr_text_string(said));
}

/* Nothing is sent before a hello, so without one both ends would wait for ever. */
static clrec_status check_opening(clr_link *link, clr_message *message, clrec_error *error)
{
    link->introduced |= clr_message_is(message, "hello");
    if (link->introduced)
        return CLREC_OK;
    json_decref(message->head);
    message->head = NULL;
    return clr_fail(error, CLREC_DAMAGED, "the worker did not begin with a hello");
}

static clrec_status next(clr_link *link, clr_message *message, clrec_error *error)
{
    if (!link->greeted)
        CLR_TRY(read_greeting(link, error));
    if (link->greeted)
        CLR_TRY(clr_channel_next(&link->channel, message, error));
    if (message->head)
        return check_opening(link, message, error);
    if (link->ended)
        return fail_ended(link, error);
    int64_t limit_ns = link->timeout_ns * (link->greeted ? 1 : GREETING_TIMEOUTS);
    struct pollfd waiting = {.fd = link->channel.in, .events = POLLIN};
    if (clr_now_ns() - link->heard_ns > limit_ns && poll(&waiting, 1, 0) == 0)
        return clr_fail(error, CLREC_FAILED, "%s for %g s (see --link-timeout)",
                        link->greeted ? "the link stalled" : "no worker answered",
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

static bool ends_within(pid_t child, int limit_ms)
{
    int64_t deadline_ns = clr_now_ns() + limit_ms * CLR_NS_PER_MS;
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (clr_now_ns() > deadline_ns)
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

static void close_within(clr_link *link, int grace_ms)
{
    /* The end of its input tells a worker to stop, through any launcher. */
    clr_channel_close(&link->channel);
    if (link->launcher && !ends_within(link->launcher, grace_ms)) {
        kill(link->launcher, SIGTERM);
        if (!ends_within(link->launcher, GRACE_MS / 4)) {
            kill(link->launcher, SIGKILL);
            waitpid(link->launcher, NULL, 0);
        }
    }
    if (link->output >= 0)
        close(link->output);
    link->output = -1;
    link->launcher = 0;
    clr_text_free(&link->output_tail);
}

void clr_link_close(clr_link *link)
{
    close_within(link, GRACE_MS);
}

void clr_link_cut(clr_link *link)
{
    close_within(link, 0);
}

void clr_link_destroy(clr_link *link)
{
    clr_link_close(link);
    clr_words_free(link->words);
    link->words = NULL;
}
