/*
 * libclrecords: tuned OpenCL kernels, ready to launch, from the records that cltuner wrote.
 *
 *     clrec_store_open("tuning-records", &store, &error);
 *     const clrec_dim shape[] = {{"m", 512}, {"n", 512}, {"k", 512}};
 *     clrec_plan_create(store, context, device, "gemm", shape, 3, NULL, &plan, &error);
 *     clrec_plan_set_mem(plan, "a", a, &error);          and likewise "b" and "c"
 *     clrec_plan_enqueue(plan, queue, 0, NULL, NULL, &error);
 *
 * A store may be shared between threads. A plan is used by one thread at a time. The library has
 * no global state, and never prints or exits. A store holds code: open only those that you trust.
 *
 * Structs that the library returns may gain members at their end, so they are handed out one at a
 * time and never as arrays. Enumerations may gain values.
 */
#ifndef CLRECORDS_CLRECORDS_H
#define CLRECORDS_CLRECORDS_H

#include "clrecords/error.h"

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __GNUC__
#define CLREC_API __attribute__((visibility("default")))
#else
#define CLREC_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The release of the library that is running, as "1.1.0". */
CLREC_API const char *clrec_version(void);

/* "CLREC_NOT_FOUND" and so on. Never NULL. */
CLREC_API const char *clrec_status_name(clrec_status status);

/* Cast it to the function's own type. */
typedef void (*clrec_function)(void);

/*
 * For an application that is not linked with OpenCL: gives a function, such as "clCreateContext",
 * of the OpenCL library that libclrecords uses. CLREC_NOT_FOUND if the machine has no such library
 * or the library no such function.
 */
CLREC_API clrec_status clrec_opencl_function(const char *name, clrec_function *function,
                                             clrec_error *error);

/* ---- Stores ---- */

typedef struct clrec_store clrec_store;

/* Opens a folder of records. Nothing in it is written, and only what plans need is read. */
CLREC_API clrec_status clrec_store_open(const char *path, clrec_store **store, clrec_error *error);

/*
 * Opens the bytes that `clrecords export --format c` wrote. They are not copied, and must outlive
 * the store and its plans.
 */
CLREC_API clrec_status clrec_store_open_bundle(const void *bytes, size_t size, clrec_store **store,
                                               clrec_error *error);

/* Plans made from the store stay usable. Accepts NULL. */
CLREC_API void clrec_store_close(clrec_store *store);

/* ---- Making a plan ---- */

/* One operation on one device: its kernels, their work sizes and their arguments. */
typedef struct clrec_plan clrec_plan;

/* One variable of a shape. */
typedef struct clrec_dim {
    const char *name;
    int64_t value;
} clrec_dim;

/* For clrec_options.flags. */
enum {
    /* Never build from source. A portable binary is still taken. */
    CLREC_NO_COMPILE = 1 << 0,
    /* Take device code only: neither source nor a portable binary. */
    CLREC_NATIVE_ONLY = 1 << 1,
    /* As a last resort, use the parameters that were tuned on another model of device. */
    CLREC_ALLOW_SIMILAR_DEVICE = 1 << 2,
    /* Never use the record of another shape. */
    CLREC_EXACT_SHAPE = 1 << 3,
    /* Take a binary that was compiled for this device's architecture and has never run on it. */
    CLREC_ALLOW_UNVERIFIED = 1 << 4
};

/* Start from CLREC_OPTIONS_INIT. Zero is the default of every member but `size`. */
typedef struct clrec_options {
    size_t size; /* sizeof(clrec_options) */
    uint64_t flags;
    /* A folder, made if need be, that keeps what had to be built from source for later runs. */
    const char *cache_path;
    /* How many shapes the plan remembers, 256 by default. The least recently used goes first. */
    size_t remembered_shapes;
    /* Variables under every shape of the plan, for those that are no integers: {"mode": "max"}. */
    const char *base_shape_json;
} clrec_options;

/* clang-format off */
#define CLREC_OPTIONS_INIT {sizeof(clrec_options), 0, NULL, 0, NULL}
/* clang-format on */

/*
 * Loads the operation `name` for `device`, which is one of the devices of `context`.
 *
 * Variables that `shape` leaves out have the spec's defaults; with no variable at all, the shape is
 * the first that was tuned. The plan takes that shape's record, or else the one that the selector
 * of a range tuning predicts to be fastest, or else the nearest. Each must be valid for the shape
 * and the device. If only their defines stand in the way, the nearest parameters are built with new
 * ones. It tries a native binary, then a portable one, then the stored source, then, if allowed, a
 * similar device's parameters. `options` may be NULL.
 *
 * CLREC_NOT_FOUND means that no record applies, and CLREC_WOULD_COMPILE that one does but the flags
 * forbid building it. On failure *plan is NULL.
 */
CLREC_API clrec_status clrec_plan_create(clrec_store *store, cl_context context,
                                         cl_device_id device, const char *name,
                                         const clrec_dim *shape, size_t dim_count,
                                         const clrec_options *options, clrec_plan **plan,
                                         clrec_error *error);

/*
 * Turns the plan to another shape, chosen as above; what was set by name stays set. For a shape
 * that the plan remembers, this allocates nothing and calls neither the system nor the driver. A
 * new shape loads code only if its variant, or its record's native binary, is new to the plan. On
 * failure the plan is unchanged.
 */
CLREC_API clrec_status clrec_plan_reshape(clrec_plan *plan, const clrec_dim *shape,
                                          size_t dim_count, clrec_error *error);

/* Work that is already enqueued still completes. Accepts NULL. */
CLREC_API void clrec_plan_destroy(clrec_plan *plan);

/* ---- Running a plan ---- */

/*
 * Gives the buffer or image argument `name` its memory, which the plan retains; NULL takes it away.
 * Every `in`, `out` and `inout` argument needs this. The plan makes the temps and uploads the
 * weights that are not given.
 */
CLREC_API clrec_status clrec_plan_set_mem(clrec_plan *plan, const char *name, cl_mem memory,
                                          clrec_error *error);

/*
 * Replaces the spec's value of a scalar argument, such as a gain, with a copy of `value`; NULL
 * restores it. A scalar that follows from the shape or the parameters cannot be set.
 */
CLREC_API clrec_status clrec_plan_set_value(clrec_plan *plan, const char *name, const void *value,
                                            size_t size_bytes, clrec_error *error);

/*
 * Checks that the memory given is large enough, makes temps, samplers and sub-buffers, and sets
 * every argument of every step's kernel. Call it to keep that work out of the first enqueue, or to
 * launch the steps yourself; and again after changing the shape or an argument.
 */
CLREC_API clrec_status clrec_plan_prepare(clrec_plan *plan, clrec_error *error);

/*
 * Prepares the plan if need be and enqueues its steps, each after the one before, on an in-order or
 * an out-of-order queue. The wait list and `event` are as for clEnqueueNDRangeKernel; the event is
 * the last step's. Runs of one plan share its temps, so they must not overlap.
 */
CLREC_API clrec_status clrec_plan_enqueue(clrec_plan *plan, cl_command_queue queue,
                                          cl_uint wait_count, const cl_event *wait_list,
                                          cl_event *event, clrec_error *error);

/*
 * Runs the plan's code once on scratch data, at the shape that its record was tuned for, and
 * compares a stored sample of the right outputs. It waits for the queue, and leaves your memory and
 * values alone. CLREC_NOT_FOUND if the record has no sample, or its test data cannot be made here.
 *
 * After CLREC_WRONG_RESULT the plan has been reshaped onto the next choice that its flags allow and
 * that does not fail this test, so call again to learn whether there was one. If there was none,
 * clrec_plan_enqueue refuses the wrong code.
 */
CLREC_API clrec_status clrec_plan_self_test(clrec_plan *plan, cl_command_queue queue,
                                            clrec_error *error);

/* ---- Reading a plan: what these return lasts until the plan is reshaped or destroyed ---- */

typedef enum clrec_origin {
    CLREC_FROM_NATIVE_BINARY = 0,
    CLREC_FROM_PORTABLE_BINARY = 1, /* PTX, SPIR or the like, which the driver finished */
    CLREC_FROM_SOURCE = 2,
    CLREC_FROM_SIMILAR_DEVICE = 3,   /* another model's parameters, never checked on this one */
    CLREC_FROM_UNVERIFIED_BINARY = 4 /* device code, taken by CLREC_ALLOW_UNVERIFIED */
} clrec_origin;

/* "native binary", "source", "similar device" and so on. Never NULL. */
CLREC_API const char *clrec_origin_name(clrec_origin origin);

typedef struct clrec_info {
    const char *name;
    clrec_origin origin;
    const char *reason;    /* in words: which record was taken, and why nothing better was */
    bool compiled;         /* this plan built the code from source */
    bool exact_shape;      /* the record was tuned for this very shape */
    int64_t tuned_time_ns; /* the record's, for its own shape and device; 0 if never timed */
    size_t step_count, arg_count, param_count, dim_count;
} clrec_info;

CLREC_API const clrec_info *clrec_plan_info(const clrec_plan *plan);

/* One launch. The first five members are clEnqueueNDRangeKernel's arguments. */
typedef struct clrec_step {
    cl_kernel kernel; /* the plan's; no other step shares it */
    cl_uint dims;
    const size_t *offset; /* NULL for none */
    const size_t *global;
    const size_t *local; /* NULL if the driver chooses */
    const char *kernel_name;
    const size_t *args; /* for each of the kernel's arguments, its index for clrec_plan_arg */
    size_t arg_count;
} clrec_step;

/* The steps in the order to launch them. NULL past the last. */
CLREC_API const clrec_step *clrec_plan_step(const clrec_plan *plan, size_t index);

typedef enum clrec_arg_kind {
    CLREC_ARG_SCALAR = 0,
    CLREC_ARG_BUFFER = 1,
    CLREC_ARG_LOCAL = 2,
    CLREC_ARG_IMAGE = 3,
    CLREC_ARG_SAMPLER = 4,
    CLREC_ARG_ALIAS = 5, /* another buffer argument again, or a part of it */
    CLREC_ARG_NULL = 6   /* a null buffer pointer */
} clrec_arg_kind;

typedef enum clrec_access {
    CLREC_IN = 0,
    CLREC_OUT = 1,
    CLREC_INOUT = 2,
    CLREC_TEMP = 3,
    CLREC_WEIGHT = 4 /* an input whose data is in the store */
} clrec_access;

typedef struct clrec_arg {
    const char *name;
    clrec_arg_kind kind;
    clrec_access access;
    bool used;               /* by a step of this variant at this shape */
    const char *scalar_type; /* "float" for float4, or "struct"; NULL where there is no type */
    unsigned lanes;          /* 4 for float4 */
    size_t size_bytes;       /* of the buffer, image, local block or scalar */
    const void *value;       /* SCALAR: what the spec gives for this shape */
    size_t width, height;    /* IMAGE */
    cl_image_format format;  /* IMAGE */
    size_t target;           /* ALIAS: the index of its buffer */
    size_t offset_bytes;     /* ALIAS */
    cl_mem_object_type image_type; /* IMAGE: CL_MEM_OBJECT_IMAGE2D, for example */
    size_t depth; /* IMAGE: its slices or layers. A size that an image lacks is 1. */
} clrec_arg;

/* The operation's arguments in the spec's order. NULL past the last, or for an unknown name. */
CLREC_API const clrec_arg *clrec_plan_arg(const clrec_plan *plan, size_t index);
CLREC_API const clrec_arg *clrec_plan_find_arg(const clrec_plan *plan, const char *name);

/* A tuned parameter, or a variable of the shape. */
typedef struct clrec_variable {
    const char *name;
    const char *text; /* the value, whatever its type */
    bool is_integer;  /* true for booleans too */
    int64_t integer;
} clrec_variable;

/* NULL past the last. The shape is the complete one that the plan's sizes are for. */
CLREC_API const clrec_variable *clrec_plan_param(const clrec_plan *plan, size_t index);
CLREC_API const clrec_variable *clrec_plan_dim(const clrec_plan *plan, size_t index);

/* A parameter or a variable of the shape by name, or NULL. */
CLREC_API const clrec_variable *clrec_plan_find_variable(const clrec_plan *plan, const char *name);

#ifdef __cplusplus
}
#endif

#endif
