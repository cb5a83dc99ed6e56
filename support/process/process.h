/*
 * The one place that starts child processes and waits for them. The sandbox, the link, the tuner's
 * workers and the wrapper behind `capture` and `exec` all go through it.
 *
 * A forked child is always sent a signal when its parent dies, so that a killed tuner leaves no
 * process behind on the device. Fork only from a process that has one thread and has loaded no
 * OpenCL driver: drivers do not survive a fork.
 */
#ifndef CLR_SUPPORT_PROCESS_PROCESS_H
#define CLR_SUPPORT_PROCESS_PROCESS_H

#include "records/base/error.h"

#include <stdbool.h>
#include <sys/types.h>

enum { CLR_NULL_STREAM = -1, CLR_WAIT_FOREVER = -1 };

typedef struct clr_process_options {
    const char *name; /* for the message "cannot start NAME" */
    /* The descriptors that become its stdin, stdout and stderr, or CLR_NULL_STREAM. */
    int streams[3];
    int parent_death_signal;
    /* In a process group of its own, signals also reach what it has started, such as a linker. */
    bool own_group;
} clr_process_options;

/* A child that has not been reaped. A zeroed struct means none. */
typedef struct clr_process {
    pid_t pid;
    bool own_group;
} clr_process;

/* How a child ended. */
typedef struct clr_process_end {
    int signal;    /* the signal that killed it, or 0 if it exited */
    int exit_code; /* as a shell reports it: 128 plus the signal, if there was one */
} clr_process_end;

/*
 * Returns twice, as fork does. In the child, which must end with _exit or clr_process_exec,
 * process->pid is 0 and the options are in force.
 */
CLR_CHECKED clrec_status clr_process_fork(const clr_process_options *options, clr_process *process,
                                          clrec_error *error);

/* Turns a forked child into the program `words[0]`, or says why not on stderr and exits. */
_Noreturn void clr_process_exec(char *const *words);

/*
 * Runs a user's program on our own streams until it ends, and forwards to it the signals that other
 * processes send us. Those signals stay blocked afterwards, so that the Ctrl-C that ended the
 * program does not cut the caller's report short. If the program cannot be run, `end` has a shell's
 * exit code for that: 127 if it was not found, or else 126.
 */
CLR_CHECKED clrec_status clr_process_run_foreground(char *const *words, bool stdout_to_stderr,
                                                    clr_process_end *end, clrec_error *error);

/* Signals the child, or its group if it has its own. Does nothing once it has been reaped. */
void clr_process_signal(const clr_process *process, int signal);

/* Waits until a SIGSTOP has taken effect, the child has ended, or the time is up. */
void clr_process_await_stop(const clr_process *process, int timeout_ms);

/*
 * Returns false if the child still runs after `timeout_ms`, which may be 0 or CLR_WAIT_FOREVER.
 * Otherwise kills what is left of its own group, zeroes `process`, and fills `end` unless NULL.
 */
bool clr_process_reap(clr_process *process, int timeout_ms, clr_process_end *end);

/* A text returned by value, for use as a printf argument. */
typedef struct clr_process_end_text {
    char text[96];
} clr_process_end_text;

/* "exit status 3" or "signal 11, Segmentation fault". */
clr_process_end_text clr_process_describe_end(clr_process_end end);

/*
 * Connected close-on-exec sockets for talking to a forked child. They are never numbered 0 to 2,
 * even if we were started with one of those closed, so the child's streams cannot replace them.
 * Returns false, with errno set, on failure.
 */
bool clr_process_socket_pair(int ends[2]);

#endif
