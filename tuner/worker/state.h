/*
 * A worker's state, and its calls to its host. Every request handler uses these. A worker announces
 * each phase before it starts, so that the host can enforce a time limit, and can say what was
 * running if the worker dies.
 */
#ifndef CLR_TUNER_WORKER_STATE_H
#define CLR_TUNER_WORKER_STATE_H

#include "support/link/channel.h"
#include "tuner/compile/compiler.h"
#include "tuner/measure/device_context.h"
#include "tuner/worker/protocol.h"

typedef struct clr_worker {
    clr_channel host;
    int grants;      /* the host writes here to grant the device lock */
    int shared_file; /* the data of the cases, shared by all workers of a host */
    clr_device_context device_context;
    clr_compile_target target;
    bool compiles_at_launch; /* the driver generates code at the first launch, as PoCL does */
    int64_t timeout_ns;
    bool has_launched;   /* if so, a variant may have corrupted this process */
    bool second_try;     /* the self-test has passed since the current work first failed */
    cl_kernel self_test; /* built at its first use */

    struct clr_case *cases;
    struct clr_built *programs;

    size_t item;       /* the index of the current request's item that it is working on */
    int64_t locked_ns; /* when it took the device, or 0 */
    int64_t wait_ns, device_ns;
} clr_worker;

/* Takes over the reference to `head`. Ends the process if the host has gone. */
void clr_worker_send(clr_worker *worker, json_t *head, const void *payload, size_t payload_size);

/* Tells the host what is starting. It kills the worker after `limit_ns`, unless that is 0. */
void clr_worker_phase(clr_worker *worker, const char *phase, int64_t limit_ns);

/* A limit for the worker's own work, which --timeout is not meant for. */
int64_t clr_worker_setup_timeout_ns(const clr_worker *worker);

/* Waits for the device. True if it was idle long enough for its clocks to fall. */
bool clr_worker_lock(clr_worker *worker);
void clr_worker_unlock(clr_worker *worker);

/* Ends the worker for a cause that no variant should be blamed for. */
_Noreturn void clr_worker_give_up(clr_worker *worker, const clrec_error *error);

#endif
