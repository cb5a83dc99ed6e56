/*
 * Checks results on the device, so that only a flag for each argument is read back. The device can
 * only clear an argument: whatever it flags, test_buffers.c reads back and host_check.h decides.
 * The same program also flushes the caches for --cold-cache.
 */
#ifndef CLR_TUNER_MEASURE_DEVICE_CHECK_H
#define CLR_TUNER_MEASURE_DEVICE_CHECK_H

#include "tuner/measure/device_context.h"
#include "tuner/measure/guarded_memory.h"

/* Builds the kernels, unless that has been done. */
CLR_CHECKED clrec_status clr_checker_prepare(clr_device_context *device_context,
                                             clrec_error *error);

/* Sets suspect_flags[i] to 0 if memories[i] and its guards are surely right, else to 1. */
CLR_CHECKED clrec_status clr_checker_run(clr_device_context *device_context,
                                         const clr_guarded_memory *memories, size_t count,
                                         cl_uint *suspect_flags, clrec_error *error);

/* Enqueues a read of a large buffer, which pushes everything else out of the device's caches. */
CLR_CHECKED clrec_status clr_flush_device_cache(clr_device_context *device_context,
                                                clrec_error *error);

#endif
