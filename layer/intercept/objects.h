/* What the layer knows of the program's programs and kernels. */
#ifndef CLR_LAYER_INTERCEPT_OBJECTS_H
#define CLR_LAYER_INTERCEPT_OBJECTS_H

#include "layer/intercept/handle_table.h"
#include "layer/intercept/layer.h"
#include "records/base/hash.h"

#define CLR_ARG_INFO_OPTION "-cl-kernel-arg-info"

/* A build's source and options as a spec states them, and so as a store knows them. */
typedef struct clr_origin {
    char *source;  /* with its includes inlined; NULL if there is no origin */
    char *options; /* without the include folders */
    clr_digest build_key;
} clr_origin;

/* One clBuildProgram call. Only `source_build`, `types` and `pending_binary` change while kernels
 * exist. */
typedef struct clr_build {
    cl_device_id *devices;
    cl_uint device_count;
    char *options; /* as the program gave them */
    clr_origin origin;
    char *no_origin; /* why `origin` is empty */
    int64_t build_ns;
    json_t *facts;      /* an array with the facts.h of each device, or null where unknown */
    cl_program stored;  /* made from the store's binaries; it stands in for the program's own */
    clr_text *binaries; /* those, for each device */
    cl_program
        source_build; /* a second build of the source, for questions that only it can answer */
    json_t *types;    /* capture: what the typedefs in the kernels' signatures stand for */
    struct clr_pending_binary *pending_binary; /* learning: see learn.h */
} clr_build;

/* A program made from source. Its references are the application's and one for each kernel. */
typedef struct clr_program {
    clr_entry entry;
    cl_program handle;
    cl_context context;
    char *source;
    pthread_mutex_t lock;  /* guards the rest */
    bool driver_has_built; /* `handle` itself has been through the compiler */
    bool options_differ;   /* between its builds, of which `build` is the last */
    clr_build build;       /* zeroed before the first */
    _Atomic size_t kernel_count;
} clr_program;

/* The last clSetKernelArg of one argument. */
typedef struct clr_setting {
    bool known; /* false if never set, or set to an SVM pointer */
    size_t size;
    void *value; /* NULL for local memory and for a null buffer */
} clr_setting;

typedef struct clr_kernel {
    clr_entry entry;
    cl_kernel handle;
    clr_program *program; /* NULL if that was not made from source */
    char *name;
    clr_setting *settings; /* capture */
    cl_uint arg_count;
    bool reaches_svm; /* through pointers that are not its arguments */
} clr_kernel;

/* The program, locked, or NULL. With `retain` the caller owes a clr_program_release. */
clr_program *clr_program_lock(cl_program handle, bool retain);
void clr_program_unlock(clr_program *program);
void clr_program_release(cl_program handle);

/* The locked program's twin, built now if need be, or NULL. */
cl_program clr_program_source_build(clr_program *program);

/* Appends a device's stored binary, or else that of `from`. One not built for has none. */
CLR_CHECKED clrec_status clr_build_binary(const clr_build *build, cl_program from,
                                          cl_device_id device, clr_text *out);

bool clr_build_is_for(const clr_build *build, cl_device_id device);

/* The facts for a device, which are JSON's null if unknown. NULL if it was not built for. */
const json_t *clr_build_facts(const clr_build *build, cl_device_id device);

/*
 * Does the work of clBuildProgram for a locked program. False if it is left to the driver, as a
 * build that may run in the background is, unless it must be captured or learned.
 */
bool clr_build_run(clr_program *program, cl_uint count, const cl_device_id *devices,
                   const char *options, bool in_background, cl_int *code);

/* Forgets the locked program's build, and leaves the devices that are not listed built. */
void clr_build_supersede(clr_program *program, cl_uint count, const cl_device_id *devices);
void clr_build_clear(clr_build *build);

clr_kernel *clr_kernel_find(cl_kernel handle);

CLR_CHECKED clrec_status clr_origin_make(const char *source, const char *options,
                                         clr_origin *origin, clrec_error *error);
void clr_origin_clear(clr_origin *origin);

#endif
