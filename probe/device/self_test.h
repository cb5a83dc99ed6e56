/*
 * The self-test: a tiny kernel that every working device builds and runs. It tells a failing
 * machine from a failing kernel. The tuner runs it before it blames a variant, and the probe before
 * it believes a benchmark. It calls the driver, so it runs only in a worker or a sandbox.
 */
#ifndef CLR_PROBE_DEVICE_SELF_TEST_H
#define CLR_PROBE_DEVICE_SELF_TEST_H

#include "records/base/error.h"

#include <CL/cl.h>

/* The caller releases the kernel. */
CLR_CHECKED clrec_status clr_self_test_build(cl_context context, cl_device_id device,
                                             const char *options, cl_kernel *kernel,
                                             clrec_error *error);

/* Launches the kernel and checks its result. */
CLR_CHECKED clrec_status clr_self_test_run(cl_context context, cl_command_queue queue,
                                           cl_kernel kernel, clrec_error *error);

#endif
