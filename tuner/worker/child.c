#include "tuner/worker/child.h"

#include "records/base/clock.h"
#include "support/base/alloc.h"
#include "tuner/worker/worker.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGES, GRANTS, OUTPUT, PAIRS };

static _Noreturn void become_worker(int pairs[PAIRS][2], int shared_file, pid_t host)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != host)
        _exit(1);
    /* Variants are expected to crash, and a core file of each would fill the disk. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    /*
     * NVIDIA's driver sets up several hardware queues for a context, and contexts that start
     * together wait for each other's. A worker uses one.
     */
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    setenv("CUDA_DEVICE_MAX_COPY_CONNECTIONS", "1", 0);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(pairs[OUTPUT][1], STDOUT_FILENO);
    dup2(pairs[OUTPUT][1], STDERR_FILENO);
    for (int i = 0; i < PAIRS; i++)
        close(pairs[i][0]);
    clr_worker_serve(pairs[MESSAGES][1], pairs[GRANTS][1], shared_file);
    _exit(0);
}

clrec_status clr_child_start(clr_child *child, int shared_file, const int *others,
                             size_t other_count, clrec_error *error)
{
    int pairs[PAIRS][2];
    int made = 0;
    while (made < PAIRS && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pairs[made]) == 0)
        made++;
    pid_t host = getpid();
    child->pid = made == PAIRS ? fork() : -1;
    if (child->pid == 0) {
        for (size_t i = 0; i < other_count; i++)
            close(others[i]);
        become_worker(pairs, shared_file, host);
    }
    clrec_status status =
        child->pid < 0 ? clr_fail_errno(error, "cannot start a worker") : CLREC_OK;
    for (int i = 0; i < made; i++) {
        close(pairs[i][1]);
        if (status == CLREC_OK)
            clr_fd_never_block(pairs[i][0]);
        else
            close(pairs[i][0]);
    }
    if (status != CLREC_OK || made < PAIRS)
        return clr_failure(status);
    setpgid(child->pid, child->pid);
    child->channel = (clr_channel){.in = pairs[MESSAGES][0], .out = pairs[MESSAGES][0]};
    child->grants = pairs[GRANTS][0];
    child->output = pairs[OUTPUT][0];
    return CLREC_OK;
}

void clr_child_kill(clr_child *child)
{
    kill(-child->pid, SIGKILL);
    child->ending = true;
}

void clr_child_pause(clr_child *child, bool paused)
{
    if (paused != child->paused)
        kill(-child->pid, paused ? SIGSTOP : SIGCONT);
    child->paused = paused;
}

void clr_child_await_pause(const clr_child *child)
{
    int64_t deadline_ns = clr_now_ns() + 200 * CLR_NS_PER_MS;
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)child->pid, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !info.si_pid && clr_now_ns() < deadline_ns)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
}

json_t *clr_child_reap(clr_child *child, bool wait)
{
    siginfo_t info = {0};
    int flags = WEXITED | WNOWAIT | (wait ? 0 : WNOHANG);
    if (waitid(P_PID, (id_t)child->pid, &info, flags) == 0 && !info.si_pid)
        return NULL;
    /* Until it is waited for, its number cannot pass to another process group. */
    clr_child_kill(child);
    waitpid(child->pid, NULL, 0);
    for (int reads = 0; reads < 16; reads++)
        clr_fd_read_tail(&child->output, &child->output_tail);
    bool exited = info.si_code == CLD_EXITED;
    char how[96];
    if (exited)
        snprintf(how, sizeof how, "exit status %d", info.si_status);
    else
        snprintf(how, sizeof how, "signal %d, %s", info.si_status, strsignal(info.si_status));
    bool killed = !exited && (info.si_status == SIGKILL || info.si_status == SIGTERM);
    json_t *died =
        clr_must(json_pack("{sssososbsb}", "type", "died", "how", clr_json_text(how), "output",
                           clr_json_text(clr_text_string(&child->output_tail)), "timed_out",
                           child->timed_out, "killed", killed && !child->timed_out));
    if (child->phase)
        json_object_update_missing(died, child->phase);
    return died;
}

void clr_child_clear(clr_child *child)
{
    clr_channel_close(&child->channel);
    close(child->grants);
    if (child->output >= 0)
        close(child->output);
    clr_text_free(&child->output_tail);
    json_decref(child->phase);
}
