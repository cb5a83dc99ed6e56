/*
 * A worker tries something that is known to work before it blames a variant or a reference. If that
 * fails too, the worker ends and tells the pool that the machine is at fault, so these functions
 * return only on a machine that works. A run in which nothing fails never calls them.
 */
#ifndef CLR_TUNER_WORKER_SELF_TEST_H
#define CLR_TUNER_WORKER_SELF_TEST_H

#include "tuner/measure/test_buffers.h"
#include "tuner/worker/state.h"

/* Builds a trivial kernel. */
void clr_worker_test_compiler(clr_worker *worker);

/* Runs that kernel, which is built only once. The caller must not hold the device's lock. */
void clr_worker_test_device(clr_worker *worker);

/* Makes the calls that a trial makes on its buffers, with no launch. */
void clr_worker_test_buffers(clr_worker *worker, clr_test_buffers *buffers);

/* Build options that no driver's cache has seen, and that change no code. The caller frees them. */
char *clr_uncached_options(const char *options);

#endif
