/*
 * Turns a candidate that fits into an OpenCL program and its kernels, for resolve.c. It tries
 * native binaries, then portable ones, then the stored source, as far as the application's flags
 * allow. A damaged, refused or wrong binary is noted in the explanation, and the next is tried.
 */
#ifndef CLR_RECORDS_LOAD_CODE_H
#define CLR_RECORDS_LOAD_CODE_H

#include "clrecords/clrecords.h"
#include "records/load/candidate.h"

typedef struct clr_loader {
    cl_context context;
    cl_device_id device;
    const clr_device_info *target;
    clr_store *store;
    const char *cache_path; /* may be NULL */
    uint64_t flags;
    const struct clr_code *loaded; /* the plan's list, whose wrong code is not loaded again */
} clr_loader;

/* One variant's program. Shapes share it if their records list the same native binary. */
typedef struct clr_code {
    struct clr_code *next;
    const clr_op *op;
    clr_digest build_key;
    clr_digest listed; /* clr_listed_native_digest of the record that it was loaded for */
    clrec_origin origin;
    bool is_wrong;        /* it failed the self-test */
    clr_binary binary;    /* unless it was built from source */
    clr_text explanation; /* where it came from, and what was tried before */
    cl_program program;
    struct clr_step_kernel {
        cl_kernel handle;              /* NULL until a shape runs the step */
        cl_ulong declared_local_bytes; /* of the local arrays in its source */
    } kernels[];                       /* one for each step of the operation */
} clr_code;

/* The checksum of the native binary that the record lists for this device and driver, or zeros. */
clr_digest clr_listed_native_digest(const clr_loader *loader, const clr_record *record);

/*
 * Tries the binaries, then the source. CLREC_WOULD_COMPILE if the flags forbid what is left; the
 * message then says what became of each binary.
 */
CLR_CHECKED clrec_status clr_code_load(const clr_loader *loader, const clr_candidate *candidate,
                                       clr_code **code, clrec_error *error);

/* Makes the kernels that the launch needs and the code lacks. */
CLR_CHECKED clrec_status clr_code_add_kernels(clr_code *code, const clr_launch *launch,
                                              cl_device_id device, clrec_error *error);

static inline struct clr_step_kernel *clr_code_kernel(clr_code *code, const clr_launch_step *step)
{
    return &code->kernels[step->step - code->op->pipeline.steps];
}

void clr_code_destroy(clr_code *code);

#endif
