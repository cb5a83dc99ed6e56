/* The programs that a worker keeps, so that it builds none twice. */
#ifndef CLR_TUNER_WORKER_PROGRAMS_H
#define CLR_TUNER_WORKER_PROGRAMS_H

#include "manage/journal/trial.h"
#include "records/op/launch.h"
#include "tuner/worker/worker.h"

typedef struct clr_built {
    struct clr_built *next; /* the most recently used first */
    char *id;
    cl_program program; /* NULL if the build failed */
    clr_text log;       /* why it failed */
    clr_cause cause;    /* the same, as a code */
    bool from_binary;
    bool uncounted;   /* built for a reference kernel, and not yet as a variant too */
    json_t *launched; /* the clr_launch_code_key of each launch so far, as an object's keys */
    clr_text binary;  /* once read; PoCL gives the same bytes at every later read */
} clr_built;

clr_built *clr_programs_find(clr_worker *worker, const char *id);

/* `bare` leaves out the option that makes the driver tell a kernel's signature. */
clr_built *clr_programs_build(clr_worker *worker, const char *id, const clr_launch *launch,
                              bool bare);
clr_built *clr_programs_load(clr_worker *worker, const char *id, const clr_launch *launch,
                             const void *binary, size_t size);
void clr_programs_forget(clr_worker *worker, clr_built *built);

#endif
