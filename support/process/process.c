#include "support/process/process.h"

#include "records/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NO_PROGRAM = 127, EXIT_SIGNALLED = 128 };

/* A pause delays a timed launch, so it is checked for more often than an exit. */
enum { STOP_POLL_NS = 50000, EXIT_POLL_NS = 1000000 };

/* A source that is not open, such as a stderr that the user closed, gives /dev/null too. */
static void redirect(int source, int stream)
{
    if (source == CLR_NULL_STREAM || dup2(source, stream) < 0) {
        int null = open("/dev/null", O_RDWR);
        if (null >= 0 && null != stream) {
            dup2(null, stream);
            close(null);
        }
    }
    /* dup2 leaves close-on-exec set if the source had this number already. */
    fcntl(stream, F_SETFD, 0);
}

static void set_up_child(const clr_process_options *options, pid_t parent)
{
    if (options->own_group)
        setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, options->parent_death_signal);
    if (getppid() != parent) /* it died before the request took effect */
        _exit(1);
    for (int stream = 0; stream < 3; stream++)
        redirect(options->streams[stream], stream);
}

clrec_status clr_process_fork(const clr_process_options *options, clr_process *process,
                              clrec_error *error)
{
    *process = (clr_process){0};
    fflush(NULL); /* or the child could print our buffered output again */
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid < 0)
        return clr_fail_errno(error, "cannot start %s", options->name);
    if (pid == 0)
        set_up_child(options, parent);
    else if (options->own_group) /* on both sides, so that it exists whichever runs first */
        setpgid(pid, pid);
    *process = (clr_process){pid, options->own_group};
    return CLREC_OK;
}

_Noreturn void clr_process_exec(char *const *words)
{
    execvp(words[0], words);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", words[0], strerror(errno));
    _exit(EXIT_NO_PROGRAM);
}

void clr_process_signal(const clr_process *process, int signal)
{
    if (process->pid > 0)
        kill(process->own_group ? -process->pid : process->pid, signal);
}

/* Whether one of waitid's `events` came in time. The child is left to be reaped. */
static bool await_event(const clr_process *process, int events, int timeout_ms, siginfo_t *info)
{
    int64_t deadline_ns = clr_now_ns() + timeout_ms * CLR_NS_PER_MS;
    int flags = events | WNOWAIT | (timeout_ms == CLR_WAIT_FOREVER ? 0 : WNOHANG);
    struct timespec interval = {.tv_nsec = events & WSTOPPED ? STOP_POLL_NS : EXIT_POLL_NS};
    for (;;) {
        *info = (siginfo_t){0};
        /* waitid fails if SIGCHLD is ignored and the system has reaped the child for us. */
        if (waitid(P_PID, (id_t)process->pid, info, flags) == 0 ? info->si_pid : errno != EINTR)
            return true;
        if (timeout_ms != CLR_WAIT_FOREVER && clr_now_ns() >= deadline_ns)
            return false;
        nanosleep(&interval, NULL);
    }
}

void clr_process_await_stop(const clr_process *process, int timeout_ms)
{
    siginfo_t info;
    await_event(process, WSTOPPED | WEXITED, timeout_ms, &info);
}

bool clr_process_reap(clr_process *process, int timeout_ms, clr_process_end *end)
{
    siginfo_t info;
    if (!await_event(process, WEXITED, timeout_ms, &info))
        return false;
    if (info.si_pid) {
        /* Kill first: once the leader is reaped, its number may pass to another process group. */
        if (process->own_group)
            clr_process_signal(process, SIGKILL);
        waitpid(process->pid, NULL, 0);
    }
    *process = (clr_process){0};
    int signal = info.si_code == CLD_EXITED ? 0 : info.si_status;
    if (end)
        *end = (clr_process_end){signal, signal ? EXIT_SIGNALLED + signal : info.si_status};
    return true;
}

clr_process_end_text clr_process_describe_end(clr_process_end end)
{
    clr_process_end_text how;
    if (end.signal)
        snprintf(how.text, sizeof how.text, "signal %d, %s", end.signal, strsignal(end.signal));
    else
        snprintf(how.text, sizeof how.text, "exit status %d", end.exit_code);
    return how;
}

/*
 * Returns 0 or an errno. Unlike fork and execvp, posix_spawnp tells the parent why a program could
 * not be run, and does not hand a binary for another machine to the shell.
 */
static int spawn(char *const *words, bool stdout_to_stderr, const sigset_t *mask, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    if (stdout_to_stderr)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    fflush(NULL);
    int cause = posix_spawnp(pid, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

clrec_status clr_process_run_foreground(char *const *words, bool stdout_to_stderr,
                                        clr_process_end *end, clrec_error *error)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t signals, old_mask;
    sigemptyset(&signals);
    for (size_t i = 0; i < CLR_COUNT(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL); /* if we inherited it as ignored, the exit status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &old_mask);
    clr_process process = {0};
    int cause = spawn(words, stdout_to_stderr, &old_mask, &process.pid);
    if (cause) {
        *end = (clr_process_end){.exit_code = cause == ENOENT ? EXIT_NO_PROGRAM : EXIT_CANNOT_RUN};
        errno = cause;
        return clr_fail_errno(error, "cannot run %s", words[0]);
    }
    while (!clr_process_reap(&process, 0, end)) {
        siginfo_t info;
        int signal = sigwaitinfo(&signals, &info);
        /* A signal from the terminal (si_code above 0) has reached the program already. */
        if (signal > 0 && signal != SIGCHLD && info.si_code <= 0 && info.si_pid != process.pid)
            clr_process_signal(&process, signal);
    }
    return CLREC_OK;
}

bool clr_process_socket_pair(int ends[2])
{
    int made[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, made) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        ends[i] = fcntl(made[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(made[i]);
    }
    if (ends[0] >= 0 && ends[1] >= 0)
        return true;
    for (int i = 0; i < 2; i++)
        if (ends[i] >= 0)
            close(ends[i]);
    return false;
}
