/*
 * A device that is ready for measuring: its OpenCL context, its queue, and the helper kernels that
 * all test buffers share. A worker opens one and keeps it for life.
 */
#ifndef CLR_TUNER_MEASURE_DEVICE_CONTEXT_H
#define CLR_TUNER_MEASURE_DEVICE_CONTEXT_H

#include "probe/device/find.h"
#include "records/base/text.h"

typedef enum clr_check_place {
    CLR_CHECK_AUTO,
    CLR_CHECK_ON_DEVICE,
    CLR_CHECK_ON_HOST
} clr_check_place;

/* The kernels of device_check.cl. */
struct clr_checker {
    cl_program program;
    cl_kernel check, sweep;
    cl_mem suspect_flags;
    bool sweep_zeroed;
};

/* Accepts NULL. */
void clr_checker_destroy(struct clr_checker *checker);

typedef struct clr_device_context {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* in order, with profiling if the driver has it */
    bool is_cpu;
    size_t guard_bytes;
    uint64_t local_mem_bytes;

    clr_check_place check_place;
    struct clr_checker *checker; /* built at its first use */
    bool checker_failed;
    bool cold_cache;
    cl_mem sweep; /* larger than the device's caches */
    size_t sweep_bytes;
} clr_device_context;

CLR_CHECKED clrec_status clr_device_context_open(clr_device_context *device_context,
                                                 const clr_device *device, clrec_error *error);

/* Allocates `sweep`, unless that has been done. */
CLR_CHECKED clrec_status clr_device_context_make_sweep(clr_device_context *device_context,
                                                       clrec_error *error);
void clr_device_context_close(clr_device_context *device_context);

/* Returns from the caller if an OpenCL call that gives its code fails. */
#define CLR_TRY_CL(error, function, ...)                 \
    do {                                                 \
        cl_int code_ = function(__VA_ARGS__);            \
        if (code_ != CL_SUCCESS)                         \
            return clr_fail_cl(error, code_, #function); \
    } while (0)

#endif
