/*
 * Runs functions in a child process, which may crash, hang or print to stdout without harm to the
 * caller. The probe makes all its driver calls this way. A job takes JSON and returns JSON.
 *
 * One child serves call after call, so a driver starts only once; after a crash or a timeout the
 * next call starts another. On POSIX the child is a fork, so the caller must not have loaded a
 * driver itself.
 */
#ifndef CLR_SUPPORT_PROCESS_SANDBOX_H
#define CLR_SUPPORT_PROCESS_SANDBOX_H

#include "records/base/error.h"

#include <jansson.h>

/* A zeroed struct has no child yet. */
typedef struct clr_sandbox {
    struct clr_sandbox_peer *child;
} clr_sandbox;

/* On success *output is a new reference. */
typedef clrec_status (*clr_sandbox_job)(json_t *input, json_t **output, clrec_error *error);

/* Returns the job's status, or CLREC_FAILED if it crashed or timed out. `input` may be NULL. */
CLR_CHECKED clrec_status clr_sandbox_call(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                                          double timeout_s, json_t **output, clrec_error *error);

/* The two halves of a call, for a caller that keeps several sandboxes busy. */
CLR_CHECKED clrec_status clr_sandbox_begin(clr_sandbox *sandbox, clr_sandbox_job job, json_t *input,
                                           clrec_error *error);
CLR_CHECKED clrec_status clr_sandbox_finish(clr_sandbox *sandbox, double timeout_s, json_t **output,
                                            clrec_error *error);

void clr_sandbox_close(clr_sandbox *sandbox);

/* A program that runs on Windows, where the child is that program again, calls this first. */
void clr_sandbox_serve_if_child(void);

#endif
