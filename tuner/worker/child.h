/* A worker process, as its host sees it. */
#ifndef CLR_TUNER_WORKER_CHILD_H
#define CLR_TUNER_WORKER_CHILD_H

#include "support/link/channel.h"

#include <sys/types.h>

typedef struct clr_child {
    uint32_t number;
    pid_t pid;
    clr_channel channel;
    int grants; /* written to when it may use the device */
    int output; /* its stdout and stderr */
    clr_text output_tail;

    int64_t lock;
    bool exclusive;
    uint64_t ticket; /* its place in the queue for the lock, or 0 */
    bool holds_lock;
    bool paused;

    json_t *phase;   /* its last message of that type */
    int64_t left_ns; /* of that phase's limit, or 0 for none; it runs only while not paused */
    bool timed_out;
    bool ending;  /* killed, or its channel has closed */
    bool stopped; /* on request, so nobody is told */
} clr_child;

/* Forks. The worker closes `others`, which are the host's descriptors. */
CLR_CHECKED clrec_status clr_child_start(clr_child *child, int shared_file, const int *others,
                                         size_t other_count, clrec_error *error);

/* Also for whatever it has started, such as a linker. */
void clr_child_kill(clr_child *child);
void clr_child_pause(clr_child *child, bool paused);

/* Waits a moment for a pause to take hold. */
void clr_child_await_pause(const clr_child *child);

/* If it has ended, gives its `died` message, a new reference. */
json_t *clr_child_reap(clr_child *child, bool wait);
void clr_child_clear(clr_child *child);

#endif
