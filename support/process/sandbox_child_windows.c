#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "support/process/sandbox_child.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

enum { REAP_WAIT_MS = 3000, PIPE_BYTES = 1 << 16, PATH_CHARS = 32768 };

/* The child's whole command line, with the two handles that it inherits. */
#define CHILD_COMMAND "clprobe --sandbox-child %p %p"

struct clr_sandbox_peer {
    HANDLE in, out;
    HANDLE process, job; /* the parent's end has these */
};

bool clr_sandbox_send(clr_sandbox_peer *peer, const void *bytes, size_t size)
{
    DWORD sent;
    for (size_t done = 0; done < size; done += sent)
        if (!WriteFile(peer->out, (const char *)bytes + done, (DWORD)(size - done), &sent, NULL))
            return false;
    return true;
}

/* An anonymous pipe cannot be waited for with a time limit, so it is polled. */
static bool await_bytes(clr_sandbox_peer *child, int64_t deadline_ns)
{
    for (bool ended = false; clr_now_ns() < deadline_ns;) {
        DWORD waiting = 0;
        if (!PeekNamedPipe(child->in, NULL, 0, NULL, &waiting, NULL) || waiting || ended)
            return waiting > 0;
        ended = WaitForSingleObject(child->process, 1) != WAIT_TIMEOUT;
    }
    return false;
}

bool clr_sandbox_receive(clr_sandbox_peer *peer, void *bytes, size_t size, int64_t deadline_ns)
{
    DWORD got;
    for (size_t done = 0; done < size; done += got)
        if ((peer->process && !await_bytes(peer, deadline_ns)) ||
            !ReadFile(peer->in, (char *)bytes + done, (DWORD)(size - done), &got, NULL))
            return false;
    return true;
}

/* Ends the child at once, where Windows would show a dialog or start a debugger. */
static LONG WINAPI end_on_crash(EXCEPTION_POINTERS *crash)
{
    TerminateProcess(GetCurrentProcess(), crash->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

void clr_sandbox_child_resume(clr_sandbox_server serve)
{
    clr_sandbox_peer parent = {0};
    if (sscanf(GetCommandLineA(), CHILD_COMMAND, &parent.in, &parent.out) != 2)
        return;
    SetUnhandledExceptionFilter(end_on_crash);
    serve(&parent);
    TerminateProcess(GetCurrentProcess(), 0);
}

static void close_if_open(HANDLE handle)
{
    if (handle)
        CloseHandle(handle);
}

/* The job's last handle closes when this process ends, however it does, and that kills the child.
 */
static HANDLE make_job(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    if (job)
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

static bool start_again(clr_sandbox_peer *ours, const clr_sandbox_peer *theirs)
{
    static wchar_t program[PATH_CHARS];
    char text[96];
    wchar_t command[sizeof text];
    snprintf(text, sizeof text, CHILD_COMMAND, theirs->in, theirs->out);
    mbstowcs(command, text, sizeof text);
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdOutput = GetStdHandle(STD_ERROR_HANDLE),
                            .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    PROCESS_INFORMATION started;
    if (!SetHandleInformation(theirs->in, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) ||
        !SetHandleInformation(theirs->out, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) ||
        !GetModuleFileNameW(NULL, program, PATH_CHARS) ||
        !CreateProcessW(program, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &started))
        return false;
    CloseHandle(started.hThread);
    ours->process = started.hProcess;
    ours->job = make_job();
    AssignProcessToJobObject(ours->job, ours->process);
    return true;
}

clrec_status clr_sandbox_child_start(clr_sandbox_server serve, clr_sandbox_peer **child,
                                     clrec_error *error)
{
    (void)serve; /* the child passes it to clr_sandbox_child_resume */
    clr_sandbox_peer *ours = clr_alloc(1, sizeof *ours), theirs = {0};
    bool started = CreatePipe(&theirs.in, &ours->out, NULL, PIPE_BYTES) &&
                   CreatePipe(&ours->in, &theirs.out, NULL, PIPE_BYTES) &&
                   start_again(ours, &theirs);
    DWORD cause = GetLastError();
    close_if_open(theirs.in);
    close_if_open(theirs.out);
    if (!started) {
        clr_sandbox_child_stop(ours, NULL, 0);
        return clr_fail(error, CLREC_IO, "cannot start a process (Windows error %lu)", cause);
    }
    *child = ours;
    return CLREC_OK;
}

void clr_sandbox_child_stop(clr_sandbox_peer *child, char *how, size_t capacity)
{
    DWORD code = 0;
    if (child->process) {
        TerminateProcess(child->process, 1);
        WaitForSingleObject(child->process, REAP_WAIT_MS);
        GetExitCodeProcess(child->process, &code);
    }
    /* The codes of exceptions have the top bit set. */
    if (how)
        snprintf(how, capacity,
                 code >> 31 ? "crashed (exception 0x%lX)" : "ended the process (exit status %lu)",
                 code);
    close_if_open(child->in);
    close_if_open(child->out);
    close_if_open(child->process);
    close_if_open(child->job);
    free(child);
}
