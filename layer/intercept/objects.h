/*
 * What the layer records about an application's programs, builds and kernels. This header has only
 * the types: program_table.c, build_state.c and kernels.c each own one of them.
 *
 * The application only ever holds its own cl_program. When the store has the binary, a second
 * program is made from that (`stored`), and kernels are created from it instead.
 */
#ifndef CLR_LAYER_INTERCEPT_OBJECTS_H
#define CLR_LAYER_INTERCEPT_OBJECTS_H

#include "layer/intercept/driver.h"
#include "layer/intercept/handle_table.h"
#include "layer/intercept/resolved_source.h"
#include "records/base/json.h"

#define CLR_ARG_INFO_OPTION "-cl-kernel-arg-info"

/*
 * One clBuildProgram call. While kernels exist, only `source_build`, `types`, `pending_binary`
 * and `tuned` change.
 */
typedef struct clr_build {
    cl_device_id *devices;
    cl_uint device_count;
    bool is_for_all_devices; /* of its program */
    char *options;           /* as the application passed them */
    clr_resolved_source resolved;
    char *unresolved_reason; /* why `resolved` is empty */
    int64_t build_ns;
    json_t *metadata;        /* an array with each device's (metadata.h), or null where unknown */
    cl_program stored;       /* made from the store's binaries, or NULL */
    clr_text *binaries;      /* of `stored`, for each device */
    cl_program source_build; /* see clr_program_source_build */
    json_t *types;           /* capture: what the kernels' typedefs stand for */
    struct clr_pending_binary *pending_binary; /* learning: see pending_binary.h */
    struct clr_tuned_build *_Atomic tuned;     /* see tuned_build.h */
} clr_build;

typedef struct clr_binary_origin clr_binary_origin;
typedef struct clr_unit clr_unit;

/*
 * A program whose source is known: it was made from source, linked, or made from a binary that the
 * application had read. Its references are the application's and one for each kernel.
 */
typedef struct clr_program {
    clr_handle_entry entry;
    cl_program handle;
    cl_context context;
    char *source;                    /* NULL unless it was made from source */
    const clr_binary_origin *origin; /* see own_binaries.h; NULL unless it was made from a binary */
    pthread_mutex_t lock;            /* guards the rest */
    bool driver_has_built;           /* `handle` itself has been through the compiler */
    bool options_differ;             /* between its builds, of which `build` is the last */
    clr_build build;                 /* zeroed before the first */
    clr_unit *unit;                  /* see unit.h; NULL unless it can be linked */
    _Atomic size_t kernel_count;
} clr_program;

/* The last clSetKernelArg of one argument. */
typedef struct clr_arg_value {
    bool known; /* false if never set, or set to an SVM pointer */
    size_t size;
    void *value; /* NULL for local memory and for a null buffer */
} clr_arg_value;

typedef struct clr_kernel {
    clr_handle_entry entry;
    cl_kernel handle;
    clr_program *program; /* NULL if its source is unknown */
    char *name;
    clr_arg_value *arg_values; /* only when capturing, or with --tuned */
    cl_uint arg_count;
    bool reaches_svm; /* through pointers that are not its arguments */
} clr_kernel;

#endif
