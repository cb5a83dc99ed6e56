/*
 * The sandbox's child process and the byte stream to it, for sandbox.c. On POSIX the child is a
 * fork. Windows has none, so there the program is started again. Either way the child dies with its
 * parent, has no stdin, and prints to stderr.
 */
#ifndef CLR_SUPPORT_PROCESS_SANDBOX_CHILD_H
#define CLR_SUPPORT_PROCESS_SANDBOX_CHILD_H

#include "records/base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One end of the stream: the parent's or the child's. */
typedef struct clr_sandbox_peer clr_sandbox_peer;

/* The child's work. The process ends when it returns. */
typedef void (*clr_sandbox_server)(clr_sandbox_peer *parent);

CLR_CHECKED clrec_status clr_sandbox_child_start(clr_sandbox_server serve, clr_sandbox_peer **child,
                                                 clrec_error *error);

/* Never returns in a program that was started again as a child. Otherwise it does nothing. */
void clr_sandbox_child_resume(clr_sandbox_server serve);

/* Kills and frees the child. `how`, unless NULL, gets "crashed (signal 11, ...)" or the like. */
void clr_sandbox_child_stop(clr_sandbox_peer *child, char *how, size_t capacity);

/* False if the other end has gone, or the deadline has passed. */
bool clr_sandbox_send(clr_sandbox_peer *peer, const void *bytes, size_t size);
bool clr_sandbox_receive(clr_sandbox_peer *peer, void *bytes, size_t size, int64_t deadline_ns);

#endif
