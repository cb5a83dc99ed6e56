/*
 * Puts questions about a source to the device's compiler, for `cltuner init`. Each is one build:
 * some macros, the source, and perhaps code of our own after it. The driver runs in a sandbox, so a
 * compiler that crashes or hangs only fails that build. The caller must not have loaded a driver.
 *
 * `macros` is always an object with the text of each macro to define.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_PROBER_H
#define CLR_TUNER_SPEC_DRAFT_PROBER_H

#include "support/process/sandbox.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct clr_prober {
    clr_sandbox sandbox;
    const char *device; /* as --device has it, or NULL */
    unsigned builds_left;
    int64_t deadline_ns;
} clr_prober;

/* Fails if there is no such device. Close it either way. */
CLR_CHECKED clrec_status clr_prober_open(clr_prober *prober, const char *device,
                                         clrec_error *error);
void clr_prober_close(clr_prober *prober);

/* A search that could go on for long sets itself an allowance, and stops when that is spent. */
void clr_prober_allow(clr_prober *prober, unsigned builds, unsigned seconds);
bool clr_prober_is_spent(const clr_prober *prober);

/*
 * Returns a new object. If the build failed it is {"log"}. Else it is {"kernels"}, with this for
 * each kernel's name: {"args": [{"name", "type", "address", "access", "qualifiers"}], "group": [x,
 * y, z]}. The numbers are clGetKernelArgInfo's, and "args" is absent if the driver does not tell.
 * "group" is the reqd_work_group_size, or zeros.
 */
json_t *clr_prober_build(clr_prober *prober, const json_t *macros, const char *source,
                         const char *epilogue);

/*
 * Runs `statements` in a kernel after the source. They answer with CLR_SAY_NUMBER(expression) and
 * CLR_SAY_MACRO(name), which gives the expansion in brackets, cut short if it is long. Returns a
 * new array with a string for each answer, or NULL if they could not be built or run.
 */
json_t *clr_prober_ask(clr_prober *prober, const json_t *macros, const char *source,
                       const char *statements, size_t max_answers);

#endif
