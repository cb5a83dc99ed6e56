/*
 * One worker process, as seen by the host process (`cltuner worker`) that forks it. The host uses
 * this to start, pause, kill and reap its workers, and keeps here each one's device lock and time
 * limit.
 *
 * Variants crash and hang, so only workers load a driver. Each worker leads a process group, so
 * that a signal also reaches the compilers and linkers that its driver has started.
 */
#ifndef CLR_TUNER_WORKER_CHILD_H
#define CLR_TUNER_WORKER_CHILD_H

#include "support/link/channel.h"
#include "support/process/process.h"

typedef struct clr_child {
    uint32_t number;
    clr_process process;
    clr_channel channel;
    int grants; /* the host writes here when it grants the device lock */
    int output; /* its stdout and stderr */
    clr_text output_tail;

    int64_t lock;
    bool exclusive;
    uint64_t ticket; /* its place in the queue for the lock, or 0 */
    bool holds_lock;
    bool paused;

    json_t *phase;   /* its last "phase" message, which says what it is doing */
    int64_t left_ns; /* time left for that phase, or 0 for no limit; pauses do not count */
    bool timed_out;
    bool ending;  /* killed, or its channel has closed */
    bool stopped; /* the tuner asked for it to end, so no "died" message is sent */
} clr_child;

/* Forks. The worker closes `others`, which are the host's descriptors. */
CLR_CHECKED clrec_status clr_child_start(clr_child *child, int shared_file, const int *others,
                                         size_t other_count, clrec_error *error);

/* Both also act on whatever the worker has started, such as a linker. */
void clr_child_kill(clr_child *child);
void clr_child_pause(clr_child *child, bool paused);

/* Waits, for up to 200 ms, until a paused worker has really stopped. */
void clr_child_await_pause(const clr_child *child);

/* Returns a new "died" message that says how the worker ended, or NULL if it still runs. */
json_t *clr_child_reap(clr_child *child, bool wait);
void clr_child_clear(clr_child *child);

#endif
