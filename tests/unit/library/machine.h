/*
 * The set-up that the library's tests share: two cards of the replay driver that differ only in
 * compute units, one context for both, and an empty store.
 */
#ifndef CLR_TESTS_UNIT_LIBRARY_MACHINE_H
#define CLR_TESTS_UNIT_LIBRARY_MACHINE_H

#include "tests/replay/replay.h"
#include "tests/unit/library/fixture.h"

typedef struct machine {
    const clreplay_control *driver;
    cl_device_id cards[2];
    cl_context context;
    cl_command_queue queue; /* of the first card */
    cl_mem buffer;          /* large enough for any shape that the tests use */
    fixture f; /* of "sum": two steps and a temp, with the shape n and the parameter WX */
    char cache_path[96];
} machine;

/* Criterion gives each test a process of its own. */
extern machine the;

void machine_start(void);
void machine_stop(void);

/* Stores a record of the first card with a native and a portable binary. */
void machine_tune(int n, int wx);

/* Opens the store and makes a plan. */
clrec_status machine_plan(int card, int n, uint64_t flags, const char *cache_path,
                          clrec_plan **plan, clrec_error *error);

/* Reshapes, and checks the work size against records of (16, WX=8) and (1024, WX=64). */
bool machine_reshape(clrec_plan *plan, int n);

#endif
