/*
 * A launch: an operation with every expression evaluated for one shape and one variant. It holds
 * the macros to compile with, each argument's size and each step's work sizes. The tuner and the
 * library both start kernels from it, so that what is deployed is what was timed. Nothing here
 * calls a driver.
 */
#ifndef CLR_RECORDS_OP_LAUNCH_H
#define CLR_RECORDS_OP_LAUNCH_H

#include "records/op/env.h"

#define CLR_DRIVER_COMPILER "driver"
#define CLR_PTX_REWRITER "ptx_rewriter"

typedef struct clr_launch_arg {
    size_t bytes; /* of the buffer, image, local block or scalar; a temp may have 0 */
    size_t width, height, depth; /* IMAGE; 1 along an axis that it lacks */
    size_t offset_bytes;         /* ALIAS */
    const void *value;           /* SCALAR */
    bool used;                   /* by a step that runs */
} clr_launch_arg;

typedef struct clr_launch_step {
    const clr_step *step;
    size_t global[3], local[3], offset[3]; /* past step->dims: 1, 1 and 0 */
    bool has_local, has_offset;
} clr_launch_step;

typedef struct clr_launch {
    const clr_op *op;
    const clr_pipeline *pipeline;
    const char *macros;   /* #define lines, which go before the source; may be empty */
    const char *compiler; /* the name of one in tuner/compile; the library has only the driver */
    clr_digest build_key; /* of the source, the macros, the options and the compiler */
    /* One for each of op->args. Those that no step uses are zero, except `in` and output data. */
    const clr_launch_arg *args;
    const clr_launch_step *steps; /* only those whose condition holds */
    size_t step_count;
    clr_arena arena;
} clr_launch;

/* For the variant in `env`. Constraints and device limits are not checked. */
CLR_CHECKED clrec_status clr_launch_create(clr_env *env, clr_launch **launch, clrec_error *error);

/*
 * For op->reference, or for the variant with op->reference_params, or else CLREC_NOT_FOUND. It may
 * change the parameters in `env`. A reference kernel gets the defines that read no parameter.
 * One that shares the tuned kernel's source also gets the macros of a variant, so that it compiles.
 */
CLR_CHECKED clrec_status clr_launch_create_reference(clr_env *env, clr_launch **launch,
                                                     clrec_error *error);

/*
 * Only the sizes of the `in`, `out` and `inout` buffers and images, which need no variant. An empty
 * one, or a data file of another size, is an error here and nowhere else.
 */
CLR_CHECKED clrec_status clr_launch_create_data(clr_env *env, clr_launch **launch,
                                                clrec_error *error);
void clr_launch_destroy(clr_launch *launch);

/* Prefixes the error with the JSON path of a step's key. `owner` goes before the path. */
void clr_step_prefix_error(const char *owner, const clr_pipeline *pipeline, const clr_step *step,
                           const char *key, clrec_error *error);

/* The `build_key` of a launch that the driver compiles. */
clr_digest clr_build_key(const clr_digest *pipeline_key, const char *macros);

/* The text to compile, which the caller frees, or NULL without memory. */
char *clr_launch_source(const clr_launch *launch);

/* [{"kernel", "global": [], "local": [] or null}], or NULL without memory. */
json_t *clr_launch_steps_json(const clr_launch *launch);

/* The device's limits. 0 means unknown, and is not checked. */
typedef struct clr_limits {
    uint64_t work_group_size, work_item_sizes[3];
    uint64_t local_mem_bytes, constant_mem_bytes, alloc_bytes;
    uint64_t image_width, image_height; /* of a 2D image, and of each layer of an array */
    uint64_t image_layers, image_buffer_pixels, image3d_sizes[3];
    /* ROCm states groups of 256, but runs this many items of a kernel with reqd_work_group_size. */
    uint64_t fixed_work_group_size;
} clr_limits;

/* From hw.json, which may be NULL. */
clr_limits clr_limits_from_hw(const json_t *hw);

/*
 * The largest work-group that the pipeline's kernels may have. If the source has the attribute only
 * for some variants, the driver refuses the launch of the others.
 */
uint64_t clr_limits_group_size(const clr_limits *limits, const clr_pipeline *pipeline);

/* The limit on an image's size along an axis, from 0 to 2. */
uint64_t clr_limits_image_size(const clr_limits *limits, cl_mem_object_type type, size_t axis);

/* Whether an image argument is within those limits. If not, `why` (or NULL) gets the numbers. */
bool clr_limits_allow_image(const clr_limits *limits, const clr_arg *arg,
                            const clr_launch_arg *size, clr_text *why);

typedef enum clr_limit {
    CLR_LIMIT_NONE,
    CLR_LIMIT_GEOMETRY, /* no step, a size under 1, or local does not divide global */
    CLR_LIMIT_WORK_GROUP,
    CLR_LIMIT_WORK_ITEMS,
    CLR_LIMIT_LOCAL_MEM,
    CLR_LIMIT_CONSTANT_MEM,
    CLR_LIMIT_ALLOC,
    CLR_LIMIT_IMAGE,
    CLR_LIMIT_COUNT
} clr_limit;

/* The first limit that the launch breaks. `why`, unless NULL, gets a sentence with the numbers. */
clr_limit clr_launch_check(const clr_launch *launch, const clr_limits *limits, clr_text *why);

#endif
