/*
 * A worker's cache of built programs, so that it builds none twice. It holds the 256 most recently
 * used, failed builds included. The pool remembers which worker keeps which program, and sends a
 * program's later jobs there.
 */
#ifndef CLR_TUNER_WORKER_PROGRAMS_H
#define CLR_TUNER_WORKER_PROGRAMS_H

#include "tuner/worker/state.h"

typedef struct clr_built {
    struct clr_built *next; /* the most recently used comes first */
    char *id;
    clr_compilation build;
    bool from_binary;
    bool uncounted;   /* built for a reference kernel, and not yet reported as a variant's build */
    json_t *launched; /* the clr_launch_code_key of each launch so far, as an object's keys */
} clr_built;

/* NULL if the cache has no such program. */
clr_built *clr_programs_find(clr_worker *worker, const char *id);

/* Compiles the launch's unit and keeps it as `id`, or under its build key if `id` is NULL. */
clr_built *clr_programs_build(clr_worker *worker, const char *id, const clr_launch *launch,
                              bool wants_signatures);

/* Loads a binary and keeps it as `id`. */
clr_built *clr_programs_load(clr_worker *worker, const char *id, const clr_launch *launch,
                             bool wants_signatures, const void *binary, size_t size);
void clr_programs_forget(clr_worker *worker, clr_built *built);

#endif
