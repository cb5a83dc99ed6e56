/*
 * What the commands and the layer share: the environment variables that configure the layer, and
 * the state of a capture. That state is a file which the command and every process of the
 * application map, so that child processes share the caps, each launch is captured once, and counts
 * outlive a crash.
 *
 * Its table is not a clr_map, which is private to a process and moves as it grows. This one has a
 * fixed size, no pointers and no lock, so a process that is killed at any moment blocks no other.
 */
#ifndef CLR_LAYER_RUNNER_CAPTURE_STATE_H
#define CLR_LAYER_RUNNER_CAPTURE_STATE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CLR_ENV_STORE "CLRECORDS_STORE"
#define CLR_ENV_LEARN "CLRECORDS_LEARN"
#define CLR_ENV_TUNED "CLRECORDS_TUNED"
#define CLR_ENV_OPENCL "CLRECORDS_OPENCL"
#define CLR_ENV_LOG "CLRECORDS_LOG"
#define CLR_ENV_CAPTURE_STATE "CLTUNER_CAPTURE_LEDGER"

#define CLR_LAYER_FILE "libclrecords_layer.so"
#define CLR_PRELOAD_FILE "libclrecords_preload.so"

enum { CLR_CAPTURE_ROWS = 1 << 16, CLR_CAPTURE_TEXT = 4096, CLR_CAPTURE_PROBES = 256 };

/* Whether some thread has taken on the capture of a launch. */
typedef enum clr_claim {
    CLR_CLAIM_NEW,
    CLR_CLAIM_TAKEN,
    CLR_CLAIM_POSTPONED,  /* it could not be waited for; a later launch may be free to run */
    CLR_CLAIM_PROVISIONAL /* its spec has constant data; a later launch may have better */
} clr_claim;

/* One distinct launch, or else one kernel, whose `launches` then counts its distinct launches. */
typedef struct clr_capture_row {
    _Atomic uint64_t id; /* 0 while the row is free */
    _Atomic uint64_t launches;
    _Atomic uint64_t timed_launches, device_ns;
    _Atomic int claim;
    _Atomic bool counted; /* among its kernel's distinct launches */
    /* Only the thread that holds the claim touches these. */
    uint32_t spec_rank;     /* 0 until there is a spec; then 1 + the variety of its data */
    uint64_t retried_bytes; /* read in the search for better data */
} clr_capture_row;

typedef struct clr_capture_state {
    char folder[CLR_CAPTURE_TEXT]; /* absolute */
    /* Patterns for kernel names, each followed by a NUL. An empty one ends the list. */
    char wanted[CLR_CAPTURE_TEXT], excluded[CLR_CAPTURE_TEXT];
    uint64_t max_bytes, max_specs_per_kernel;
    _Atomic uint64_t written_bytes;
    _Atomic uint64_t unlisted_launches; /* those that found no row */
    clr_capture_row rows[CLR_CAPTURE_ROWS];
} clr_capture_state;

/*
 * The row with this id, which must not be 0. With `add` a missing row is made. NULL if it is
 * missing, or there is no room for it.
 */
static inline clr_capture_row *clr_capture_state_find(clr_capture_state *capture_state, uint64_t id,
                                                      bool add)
{
    for (uint64_t probe = 0; probe < CLR_CAPTURE_PROBES; probe++) {
        clr_capture_row *row = &capture_state->rows[(id + probe) % CLR_CAPTURE_ROWS];
        uint64_t found = row->id;
        if (!found && !add)
            return NULL;
        if (!found && atomic_compare_exchange_strong(&row->id, &found, id))
            return row;
        if (found == id)
            return row;
    }
    return NULL;
}

#endif
