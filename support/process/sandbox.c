#include "support/process/sandbox.h"

#include "records/base/clock.h"
#include "records/base/json.h"
#include "support/base/alloc.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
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

/* The parent's handlers would act on the parent's state. A signal that it ignores stays ignored. */
static void reset_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGCHLD};
    for (size_t i = 0; i < CLR_COUNT(signals); i++)
        if (signal(signals[i], SIG_DFL) == SIG_IGN && signals[i] != SIGCHLD)
            signal(signals[i], SIG_IGN);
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
    /* The caller's stdin and stdout may carry data, or a link to another machine. */
    static const clr_process_options options = {
        .name = "a process",
        .streams = {CLR_NULL_STREAM, STDERR_FILENO, STDERR_FILENO},
        .parent_death_signal = SIGKILL};
    int ends[2];
    if (!clr_process_socket_pair(ends))
        return clr_fail_errno(error, "cannot make a socket pair");
    clrec_status status = clr_process_fork(&options, &sandbox->child, error);
    if (status == CLREC_OK && !sandbox->child.pid) {
        close(ends[0]);
        reset_signals();
        serve(ends[1]);
    }
    close(ends[1]);
    if (status == CLREC_OK)
        sandbox->socket = ends[0];
    else
        close(ends[0]);
    return status;
}

/* A process that is stuck inside a kernel driver cannot be killed, and is left behind. */
static clr_process_end stop(clr_sandbox *sandbox)
{
    clr_process_end end = {0};
    clr_process_signal(&sandbox->child, SIGKILL);
    clr_process_reap(&sandbox->child, REAP_WAIT_MS, &end);
    close(sandbox->socket);
    *sandbox = (clr_sandbox){0};
    return end;
}

static clrec_status fail_no_reply(clr_sandbox *sandbox, bool timed_out, double timeout_s,
                                  clrec_error *error)
{
    clr_process_end end = stop(sandbox);
    if (timed_out)
        return clr_fail(error, CLREC_FAILED, "the driver gave no answer in %g s", timeout_s);
    return clr_fail(error, CLREC_FAILED, "the driver %s (%s)",
                    end.signal ? "crashed" : "ended the process",
                    clr_process_describe_end(end).text);
}

clrec_status clr_sandbox_begin(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                               clrec_error *error)
{
    if (!sandbox->child.pid)
        CLR_TRY(start(sandbox, error));
    return send_message(sandbox->socket, job, input ? input : json_null())
               ? CLREC_OK
               : fail_no_reply(sandbox, false, 0, error);
}

clrec_status clr_sandbox_finish(clr_sandbox *sandbox, double timeout_s, json_t **output,
                                clrec_error *error)
{
    *output = NULL;
    int64_t deadline_ns = clr_now_ns() + (int64_t)(fmin(timeout_s, 1e9) * 1e9);
    header head;
    json_t *reply = receive_message(sandbox->socket, &head, deadline_ns);
    if (!reply)
        return fail_no_reply(sandbox, clr_now_ns() >= deadline_ns, timeout_s, error);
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

clrec_status clr_sandbox_call(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                              double timeout_s, json_t **output, clrec_error *error)
{
    *output = NULL;
    CLR_TRY(clr_sandbox_begin(sandbox, job, input, error));
    return clr_sandbox_finish(sandbox, timeout_s, output, error);
}

void clr_sandbox_close(clr_sandbox *sandbox)
{
    if (sandbox->child.pid)
        stop(sandbox);
}
