#include "tuner/worker/child.h"

#include "support/base/alloc.h"
#include "tuner/worker/worker.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MESSAGES, GRANTS, OUTPUT, PAIRS };
enum { PAUSE_WAIT_MS = 200 };

static _Noreturn void become_worker(int pairs[PAIRS][2], int shared_file)
{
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
    for (int i = 0; i < PAIRS; i++)
        close(pairs[i][0]);
    clr_worker_serve(pairs[MESSAGES][1], pairs[GRANTS][1], shared_file);
    _exit(0);
}

clrec_status clr_child_start(clr_child *child, int shared_file, const int *others,
                             size_t other_count, clrec_error *error)
{
    int pairs[PAIRS][2] = {{0}};
    int made = 0;
    while (made < PAIRS && clr_process_socket_pair(pairs[made]))
        made++;
    clr_process_options options = {.name = "a worker",
                                   .streams = {CLR_NULL_STREAM, pairs[OUTPUT][1], pairs[OUTPUT][1]},
                                   .parent_death_signal = SIGKILL,
                                   .own_group = true};
    clrec_status status = made == PAIRS ? clr_process_fork(&options, &child->process, error)
                                        : clr_fail_errno(error, "cannot start a worker");
    if (status == CLREC_OK && !child->process.pid) {
        for (size_t i = 0; i < other_count; i++)
            close(others[i]);
        become_worker(pairs, shared_file);
    }
    for (int i = 0; i < made; i++) {
        close(pairs[i][1]);
        if (status == CLREC_OK)
            clr_fd_never_block(pairs[i][0]);
        else
            close(pairs[i][0]);
    }
    if (status != CLREC_OK || made < PAIRS)
        return clr_failure(status);
    child->channel = (clr_channel){.in = pairs[MESSAGES][0], .out = pairs[MESSAGES][0]};
    child->grants = pairs[GRANTS][0];
    child->output = pairs[OUTPUT][0];
    return CLREC_OK;
}

void clr_child_kill(clr_child *child)
{
    clr_process_signal(&child->process, SIGKILL);
    child->ending = true;
}

void clr_child_pause(clr_child *child, bool paused)
{
    if (paused != child->paused)
        clr_process_signal(&child->process, paused ? SIGSTOP : SIGCONT);
    child->paused = paused;
}

void clr_child_await_pause(const clr_child *child)
{
    clr_process_await_stop(&child->process, PAUSE_WAIT_MS);
}

json_t *clr_child_reap(clr_child *child, bool wait)
{
    clr_process_end end;
    if (!clr_process_reap(&child->process, wait ? CLR_WAIT_FOREVER : 0, &end))
        return NULL;
    child->ending = true;
    for (int reads = 0; reads < 16; reads++)
        clr_fd_read_tail(&child->output, &child->output_tail);
    clr_process_end_text how = clr_process_describe_end(end);
    bool killed = end.signal == SIGKILL || end.signal == SIGTERM;
    json_t *died =
        clr_must(json_pack("{sssososbsb}", "type", "died", "how", clr_json_text(how.text), "output",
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
