/*
 * Runs functions in a child process, which may crash, hang or print to stdout without harm. One
 * child serves call after call, so a driver starts once; after a crash the next call starts
 * another. The child is a fork, so the caller must not have loaded a driver itself.
 */
#ifndef CLR_SUPPORT_PROCESS_SANDBOX_H
#define CLR_SUPPORT_PROCESS_SANDBOX_H

#include "records/base/error.h"

#include <jansson.h>
#include <sys/types.h>

/* A zeroed struct has no child yet. */
typedef struct clr_sandbox {
    pid_t child;
    int socket;
} clr_sandbox;

/* On success *output is a new reference. */
typedef clrec_status (*clr_sandbox_job)(json_t *input, json_t **output, clrec_error *error);

/* Gives the job's own result, or CLREC_FAILED with how the child ended. `input` may be NULL. */
CLR_CHECKED clrec_status clr_sandbox_call(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                                          double timeout_s, json_t **output, clrec_error *error);

void clr_sandbox_close(clr_sandbox *sandbox);

#endif
