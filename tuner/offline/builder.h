/*
 * Compiles build units and launches nothing, for `cltuner compile` and `clrecords rebuild
 * --target`. The work is done in sandboxes, one a core, so a compiler that crashes or hangs fails
 * only its own unit. The caller must not have loaded a driver.
 */
#ifndef CLR_TUNER_OFFLINE_BUILDER_H
#define CLR_TUNER_OFFLINE_BUILDER_H

#include "tuner/compile/compiler.h"

/* Zero is the default for `jobs` and `timeout_s`. */
typedef struct clr_builder {
    clr_target target;  /* to build for without a device; if none, `device` builds */
    const char *device; /* as --device names it */
    size_t jobs;
    double timeout_s; /* for one unit */
} clr_builder;

typedef struct clr_build_task {
    clr_build_unit unit;
    const clr_launch *launch; /* names the kernels that the unit must have */

    bool built;
    clr_text binary; /* only for a target */
    clr_text log;    /* of a failure */
    json_t *resources;
} clr_build_task;

/* A task with the launch's source, for the compiler that serves the builder's target. */
clr_build_task clr_build_task_of(const clr_builder *builder, const clr_launch *launch);
void clr_build_task_clear(clr_build_task *task);

/* Whether they build one program and ask about the same kernels, so that one serves for both. */
bool clr_build_tasks_equal(const clr_build_task *a, const clr_build_task *b);

/* Runs the tasks that are not built yet. A failure is left in its task. */
void clr_builder_run(const clr_builder *builder, clr_build_task *tasks, size_t count);

#endif
