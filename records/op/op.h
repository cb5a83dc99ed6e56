/*
 * An operation: a spec, parsed and checked, that needs no other file. It says what to compile,
 * which parameters can vary, and how to launch and check the kernels. Nearly every part of the
 * project reads it.
 *
 * It is parsed from a *document*: the spec's JSON with includes inlined and each data file named by
 * its checksum (a *blob*). The tuner sends the document to workers and a store keeps it, so neither
 * needs the spec's folder. An operation is immutable once parsed.
 */
#ifndef CLR_RECORDS_OP_OP_H
#define CLR_RECORDS_OP_OP_H

#include "records/base/hash.h"
#include "records/expr/expr.h"
#include "records/op/type.h"

#include <CL/cl.h>

enum { CLR_SPEC_FORMAT = 1, CLR_MAX_NAME_LENGTH = 63 };

#define CLR_LISTS_ONLY_GUIDE "lists_only_guide"

/* The largest buffer or image, whatever the device says. */
#define CLR_MAX_BUFFER_BYTES (UINT64_C(1) << 40)

typedef struct clr_param {
    const char *name;
    const clr_expr *values; /* gives a list; reads the shape and hw.* only */
    bool in_source;         /* false if it only affects the launch: it is then no macro */
    /* True if the source or the options can name it. False if only a define reads it. */
    bool is_macro;
} clr_param;

typedef struct clr_define {
    const char *name;
    const clr_expr *value;
} clr_define;

typedef enum clr_arg_kind {
    CLR_ARG_SCALAR, /* by value: a number, a vector or a struct's bytes */
    CLR_ARG_BUFFER, /* global or constant */
    CLR_ARG_LOCAL,
    CLR_ARG_IMAGE,
    CLR_ARG_SAMPLER,
    CLR_ARG_ALIAS, /* the buffer `target` again, or a sub-buffer of it */
    CLR_ARG_NULL   /* a null buffer pointer */
} clr_arg_kind;

/* Each table that is indexed by kind asserts this length, so the compiler finds it for a new kind.
 */
#define CLR_ARG_KIND_COUNT (CLR_ARG_NULL + 1)

/* Whether an argument of this kind has a memory object of its own, which an alias has not. */
static inline bool clr_arg_kind_is_memory(clr_arg_kind kind)
{
    return kind == CLR_ARG_BUFFER || kind == CLR_ARG_IMAGE;
}

typedef enum clr_access { CLR_IN, CLR_OUT, CLR_INOUT, CLR_TEMP } clr_access;

typedef enum clr_fill_kind { CLR_FILL_RANDOM, CLR_FILL_EXPR, CLR_FILL_BLOB } clr_fill_kind;

/* What a buffer or an image holds, scalar by scalar. */
typedef struct clr_fill {
    clr_fill_kind kind;
    const clr_expr *low, *high; /* RANDOM: [low, high), or both NULL for the type's default */
    uint64_t seed;              /* RANDOM: by default it follows from the argument's name */
    const clr_expr *value;      /* EXPR: may read `i`, the index of the scalar */
    clr_digest blob;            /* BLOB: the SHA-256 of the raw bytes, with no .npy header */
    uint64_t blob_bytes;        /* BLOB: clr_launch_create_data compares it with the argument */
    bool repeats;               /* BLOB: it is repeated or cut to fit, at any shape */
    const char *file;           /* BLOB: where it came from, for messages */
} clr_fill;

typedef struct clr_bounds {
    const clr_expr *rtol, *atol;
} clr_bounds;

typedef struct clr_arg {
    const char *name;
    clr_arg_kind kind;
    clr_access access;
    clr_type type; /* for an image: one channel as the host stores it, with `lanes` channels */
    bool raw;      /* declared as "bytes": it matches any type in the kernel's signature */
    bool constant; /* BUFFER in constant memory */
    bool weight;   /* an input whose data, a blob, bundles keep and plans upload */
    /* Only LOCAL and temp sizes, and SCALAR values, may read parameters. */
    const clr_expr *size;     /* BUFFER, LOCAL, and an ALIAS that is a sub-buffer */
    const clr_expr *value;    /* SCALAR */
    const unsigned char *hex; /* SCALAR given byte by byte, or NULL; `value` is its text */
    size_t hex_bytes;
    /* IMAGE: NULL along an axis that it lacks. `depth` also counts the layers of an array. */
    const clr_expr *width, *height, *depth;
    cl_mem_object_type image_type; /* IMAGE; else 0 */
    cl_image_format format;        /* IMAGE */
    cl_bool normalized;            /* SAMPLER */
    cl_addressing_mode addressing; /* SAMPLER */
    cl_filter_mode filter;         /* SAMPLER */
    size_t target;                 /* ALIAS: the index of an earlier BUFFER */
    const clr_expr *offset;        /* ALIAS: in elements, or NULL for the very same buffer */
    clr_fill fill;                 /* `in` and `inout` */
    clr_fill expect;               /* if has_expect */
    /* Right means |got - want| <= atol + rtol * |want|. Never NULL for an output. */
    const clr_expr *rtol, *atol;
    const clr_bounds *field_bounds; /* an output of structs has these, one for each field */
    bool has_expect;
    bool unordered;                    /* an output whose elements may come in any order */
    bool has_own_access, has_own_atol; /* the spec states them, so they are not the defaults */
} clr_arg;

typedef struct clr_step {
    const char *kernel;
    const clr_expr *when; /* NULL for always */
    unsigned dims;
    const clr_expr *global[3];
    const clr_expr *local[3];  /* all NULL, or all giving None, if the driver chooses */
    const clr_expr *offset[3]; /* all NULL for none */
    const size_t *args;        /* indexes into the operation's arguments */
    size_t arg_count;
} clr_step;

/* A pipeline: one source, its build options, and the kernel launches (steps) made from it. */
typedef struct clr_pipeline {
    const char *source; /* includes inlined, with #line */
    const char *options;
    const clr_step *steps;
    size_t step_count;
    clr_digest key; /* of the source, without the file names in its #line marks, and the options */
} clr_pipeline;

typedef enum clr_reference_kind {
    CLR_REFERENCE_KERNEL,    /* the reference pipeline, unless an output has `expect` */
    CLR_REFERENCE_VARIANT,   /* the variant with `reference_params`; likewise */
    CLR_REFERENCE_EXPECT,    /* every output has `expect` */
    CLR_REFERENCE_EACH_OTHER /* no reference: variants are compared with each other */
} clr_reference_kind;

typedef struct clr_op {
    json_t *document;
    const char *name;
    const char *description; /* may be empty */
    /*
     * A hash of everything that decides a trial's outcome, except the shape, the device and the
     * parameters' values. Stored trials are reused only under the same key.
     */
    clr_digest key;

    json_t *default_shape;

    /* Variables' slots: the shape's, then the parameters', then hw.*, then `i`. */
    const char *const *shape_names;
    size_t shape_count;
    const clr_param *params;
    size_t param_count;
    const char *const *hw_names;     /* those that the expressions read, without "hw." */
    const char *const *hw_locations; /* where each is first read, for messages */
    size_t hw_count;
    size_t slot_count;

    const clr_define *defines;
    size_t define_count;
    const clr_expr *const *constraints;
    size_t constraint_count;
    bool lists_only_guide; /* a record may serve a shape whose lists lack its values */
    const clr_arg *args;
    size_t arg_count;
    clr_pipeline pipeline;
    const clr_expr *compiler; /* gives the name of a variant's compiler; NULL for the driver */

    clr_reference_kind reference_kind;
    clr_pipeline reference;   /* KERNEL */
    bool is_replacement;      /* that reference is a captured launch, which this may stand in for */
    json_t *reference_params; /* VARIANT: a value for every parameter */
    json_t *reference_values; /* KERNEL: values for some parameters, or NULL */
    json_t *start;            /* an array of parameter objects worth trying first; may be empty */

    const clr_expr *flops, *bytes; /* may be NULL */
    const clr_digest *blobs;       /* every blob that a fill or an `expect` names, once */
    size_t blob_count;

    const struct clr_param_uses *uses; /* which parameters the source can name */
    clr_arena arena;
} clr_op;

/*
 * Checks everything, since a document may come from a pipe or a store, and keeps a reference to it.
 * A document is a spec (docs/reference/spec.md) whose sources are {"text": ...} and whose data
 * files have "sha256" and "bytes". An error begins with the JSON path, as in "args[2].size: ".
 */
CLR_CHECKED clrec_status clr_op_parse(json_t *document, clr_op **op, clrec_error *error);
void clr_op_destroy(clr_op *op);

/* Whether an expression reads hw.`name`. */
bool clr_op_reads_hw(const clr_op *op, const char *name);

#endif
