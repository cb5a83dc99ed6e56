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
    json_t *ids; /* as an object's keys: its own, and those of variants with the same code */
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

/* Compiles a source that several variants share. A failure is only left in the build. */
clr_built *clr_programs_build_shared(clr_worker *worker, const char *id, const char *source,
                                     const char *options);

/* Lets the program be found as `id` too. */
void clr_programs_add_id(clr_built *built, const char *id);

/* Loads a binary and keeps it as `id`. */
clr_built *clr_programs_load(clr_worker *worker, const char *id, const clr_launch *launch,
                             bool wants_signatures, const void *binary, size_t size);
void clr_programs_forget(clr_worker *worker, clr_built *built);

#endif
