#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "support/process/process.h"
#include "support/process/sandbox_child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum { REAP_WAIT_MS = 3000 };

struct clr_sandbox_peer {
    clr_process process; /* the parent's end has this */
    int socket;
};

bool clr_sandbox_send(clr_sandbox_peer *peer, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(peer->socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool clr_sandbox_receive(clr_sandbox_peer *peer, void *bytes, size_t size, int64_t deadline_ns)
{
    for (size_t done = 0; done < size;) {
        int64_t left_ms = (deadline_ns - clr_now_ns()) / CLR_NS_PER_MS + 1;
        if (clr_now_ns() >= deadline_ns)
            return false;
        struct pollfd waiting = {.fd = peer->socket, .events = POLLIN};
        if (poll(&waiting, 1, left_ms > INT32_MAX ? INT32_MAX : (int)left_ms) <= 0)
            continue;
        ssize_t got = recv(peer->socket, (char *)bytes + done, size - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

/* The parent's handlers would act on the parent's state. A signal that it ignores stays ignored. */
static void reset_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    for (size_t i = 0; i < CLR_COUNT(signals); i++)
        if (signal(signals[i], SIG_DFL) == SIG_IGN && signals[i] != SIGCHLD)
            signal(signals[i], SIG_IGN);
}

clrec_status clr_sandbox_child_start(clr_sandbox_server serve, clr_sandbox_peer **child,
                                     clrec_error *error)
{
    /* The caller's stdin and stdout may carry data, or a link to another machine. */
    static const clr_process_options options = {
        .name = "a process",
        .streams = {CLR_NULL_STREAM, STDERR_FILENO, STDERR_FILENO},
        .parent_death_signal = SIGKILL};
    int ends[2];
    if (!clr_process_socket_pair(ends))
        return clr_fail_errno(error, "cannot make a socket pair");
    clr_process process;
    clrec_status status = clr_process_fork(&options, &process, error);
    if (status == CLREC_OK && !process.pid) {
        close(ends[0]);
        reset_signals();
        serve(&(clr_sandbox_peer){.socket = ends[1]});
        _exit(0);
    }
    close(ends[1]);
    if (status != CLREC_OK) {
        close(ends[0]);
        return status;
    }
    *child = clr_alloc(1, sizeof **child);
    **child = (clr_sandbox_peer){process, ends[0]};
    return CLREC_OK;
}

void clr_sandbox_child_resume(clr_sandbox_server serve)
{
    (void)serve; /* a fork does not pass through main */
}

/* A process that is stuck inside a kernel driver cannot be killed, and is left behind. */
void clr_sandbox_child_stop(clr_sandbox_peer *child, char *how, size_t capacity)
{
    clr_process_end end = {0};
    clr_process_signal(&child->process, SIGKILL);
    clr_process_reap(&child->process, REAP_WAIT_MS, &end);
    close(child->socket);
    free(child);
    if (how)
        snprintf(how, capacity, "%s (%s)", end.signal ? "crashed" : "ended the process",
                 clr_process_describe_end(end).text);
}
