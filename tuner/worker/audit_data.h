/*
 * Makes the inputs and the expected outputs that audit.c launches a variant on. Unlike a case's,
 * they belong to one worker, and may be of another shape and another draw of the random fills.
 */
#ifndef CLR_TUNER_WORKER_AUDIT_DATA_H
#define CLR_TUNER_WORKER_AUDIT_DATA_H

#include "tuner/worker/case.h"

/* What the data of one request is made from. */
typedef struct clr_audit_source {
    clr_worker *worker;
    const clr_case *tuned; /* with its data in place */
    clr_env *env;          /* at the shape to audit */
    bool is_tuned_shape;
    const json_t *reference_variant; /* the case's, or NULL */
    const clr_launch *launch;        /* the audited variant's, and its program */
    cl_program program;
} clr_audit_source;

/* A zeroed struct is empty. */
typedef struct clr_audit_data {
    clr_dataset dataset;
    unsigned char *block;
} clr_audit_data;

/* Whether some input is random, and no `expect` depends on the numbers that it got. */
bool clr_op_can_redraw(const clr_op *op);

/*
 * The dataset is `unchecked` if the spec has no reference, or one that is of no use for this shape
 * and draw. It fails if there can be no such inputs, or with CLREC_OPENCL if the reference may
 * have spoilt the context. Clear the data after a failure too.
 */
CLR_CHECKED clrec_status clr_audit_data_make(clr_audit_data *data, const clr_audit_source *source,
                                             clr_draw draw, clrec_error *error);
void clr_audit_data_clear(clr_audit_data *data);

/* Making the data does this. Call it again after adopting other expected outputs. */
void clr_audit_data_set_tolerances(clr_dataset *dataset, const clr_audit_source *source);

/* As clr_variant_create. It may give the launch a local size where the driver could choose one. */
CLR_CHECKED clrec_status clr_audit_variant_create(clr_variant *variant,
                                                  const clr_audit_source *source,
                                                  clr_launch *launch, cl_program program,
                                                  clrec_error *error);

#endif
