#include "support/process/sandbox.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_MESSAGE_BYTES = 1 << 26, REAP_WAIT_MS = 3000 };

/* Both ends are the same program image, so a function's address means the same to each. */
typedef struct header {
    clr_sandbox_job job;
    size_t size; /* of the JSON text that follows */
} header;

static bool send_all(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

static bool receive_all(int socket, void *bytes, size_t size, int64_t deadline_ns)
{
    for (size_t done = 0; done < size;) {
        int64_t left_ms = (deadline_ns - clr_now_ns()) / CLR_NS_PER_MS + 1;
        if (clr_now_ns() >= deadline_ns)
            return false;
        struct pollfd waiting = {.fd = socket, .events = POLLIN};
        if (poll(&waiting, 1, left_ms > INT32_MAX ? INT32_MAX : (int)left_ms) <= 0)
            continue;
        ssize_t got = recv(socket, (char *)bytes + done, size - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

static bool send_message(int socket, clr_sandbox_job job, const json_t *body)
{
    char *text = clr_must(json_dumps(body, JSON_COMPACT | JSON_ENCODE_ANY));
    header head = {job, strlen(text)};
    bool sent = send_all(socket, &head, sizeof head) && send_all(socket, text, head.size);
    free(text);
    return sent;
}

/* NULL if the other end has gone, or the deadline has passed. */
static json_t *receive_message(int socket, header *head, int64_t deadline_ns)
{
    if (!receive_all(socket, head, sizeof *head, deadline_ns) || head->size > MAX_MESSAGE_BYTES)
        return NULL;
    char *text = clr_alloc(head->size, 1);
    json_t *body = receive_all(socket, text, head->size, deadline_ns)
                       ? json_loadb(text, head->size, JSON_DECODE_ANY, NULL)
                       : NULL;
    free(text);
    return body;
}

static void isolate(pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    /* The caller's handlers know nothing of this process. */
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    for (size_t i = 0; i < CLR_COUNT(signals); i++)
        if (signal(signals[i], SIG_DFL) == SIG_IGN && signals[i] != SIGCHLD)
            signal(signals[i], SIG_IGN);
    /* The caller's stdin and stdout may carry data, or a link to another machine. */
    int nothing = open("/dev/null", O_RDWR);
    if (nothing >= 0)
        dup2(nothing, STDIN_FILENO);
    if (dup2(STDERR_FILENO, STDOUT_FILENO) < 0 && nothing >= 0)
        dup2(nothing, STDOUT_FILENO);
}

static _Noreturn void serve(int socket)
{
    header head;
    for (json_t *input; (input = receive_message(socket, &head, INT64_MAX));) {
        json_t *output = NULL;
        clrec_error error = {0};
        clrec_status status = head.job(input, &output, &error);
        json_t *reply = status == CLREC_OK
                            ? json_pack("{s:o}", "output", output)
                            : json_pack("{s:i, s:i, s:o}", "status", (int)status, "cl_code",
                                        error.cl_code, "message", clr_json_text(error.message));
        fflush(stdout);
        if (!send_message(socket, NULL, clr_must(reply)))
            break;
        json_decref(reply);
        json_decref(input);
    }
    _exit(0);
}

static clrec_status start(clr_sandbox *sandbox, clrec_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return clr_fail_errno(error, "cannot make a socket pair");
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child == 0) {
        /* With a standard stream closed, the socket could have been given its number. */
        int own = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(ends[0]);
        close(ends[1]);
        isolate(parent);
        serve(own);
    }
    clrec_status status = child < 0 ? clr_fail_errno(error, "cannot start a process") : CLREC_OK;
    close(ends[1]);
    if (child < 0)
        close(ends[0]);
    else
        *sandbox = (clr_sandbox){child, ends[0]};
    return status;
}

/* Returns the wait status. A process that is stuck inside a kernel driver is left behind. */
static int stop(clr_sandbox *sandbox)
{
    int ending = 0;
    kill(sandbox->child, SIGKILL);
    for (int i = 0; i < REAP_WAIT_MS && waitpid(sandbox->child, &ending, WNOHANG) == 0; i++)
        poll(NULL, 0, 1);
    close(sandbox->socket);
    *sandbox = (clr_sandbox){0};
    return ending;
}

static clrec_status fail_lost(clr_sandbox *sandbox, bool late, double timeout_s, clrec_error *error)
{
    int ending = stop(sandbox);
    if (late)
        return clr_fail(error, CLREC_FAILED, "the driver gave no answer in %g s", timeout_s);
    if (WIFSIGNALED(ending))
        return clr_fail(error, CLREC_FAILED, "the driver crashed (%s)",
                        strsignal(WTERMSIG(ending)));
    return clr_fail(error, CLREC_FAILED, "the driver ended the process with status %d",
                    WEXITSTATUS(ending));
}

clrec_status clr_sandbox_call(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                              double timeout_s, json_t **output, clrec_error *error)
{
    *output = NULL;
    if (!sandbox->child)
        CLR_TRY(start(sandbox, error));
    int64_t deadline_ns = clr_now_ns() + (int64_t)(fmin(timeout_s, 1e9) * 1e9);
    header head;
    json_t *reply = send_message(sandbox->socket, job, input ? input : json_null())
                        ? receive_message(sandbox->socket, &head, deadline_ns)
                        : NULL;
    if (!reply)
        return fail_lost(sandbox, clr_now_ns() >= deadline_ns, timeout_s, error);
    *output = json_incref(json_object_get(reply, "output"));
    clrec_status status = CLREC_OK;
    if (!*output)
        status = clr_fail(error, (clrec_status)clr_json_int(reply, "status", CLREC_FAILED), "%s",
                          clr_json_string(reply, "message", ""));
    if (!*output && error)
        error->cl_code = (int)clr_json_int(reply, "cl_code", 0);
    json_decref(reply);
    return status;
}

void clr_sandbox_close(clr_sandbox *sandbox)
{
    if (sandbox->child)
        stop(sandbox);
}
