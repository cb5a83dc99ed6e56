/* A dataset on a device: what variants are launched on and checked against. */
#ifndef CLR_MEASURE_RIG_H
#define CLR_MEASURE_RIG_H

#include "tuner/measure/memory.h"
#include "tuner/measure/variant.h"

typedef struct clr_rig {
    clr_stand *stand;
    const clr_dataset *dataset;
    size_t count;         /* the operation's arguments; each array has one entry for each */
    clr_memory *memories; /* buffers and images */
    cl_mem *parts;        /* aliases that are sub-buffers */
    cl_sampler *samplers;
    bool checks_on_device;
    bool inputs_intact;
} clr_rig;

/* Allocates and uploads. With `for_checks` false, the dataset's expected bytes are not read. */
CLR_CHECKED clrec_status clr_rig_init(clr_rig *rig, clr_stand *stand, const clr_dataset *dataset,
                                      bool for_checks, clrec_error *error);
void clr_rig_clear(clr_rig *rig);

/* Sizes the temps for the variant and sets its kernels' arguments. */
CLR_CHECKED clrec_status clr_rig_bind(clr_rig *rig, const clr_variant *variant, clrec_error *error);

/* Restores the inputs, poisons the outputs and the temps, and waits for that. */
CLR_CHECKED clrec_status clr_rig_reset(clr_rig *rig, clrec_error *error);

/* Enqueues restoring only what a run both reads and writes. */
CLR_CHECKED clrec_status clr_rig_rewind(clr_rig *rig, clrec_error *error);

typedef enum clr_verdict {
    CLR_RIGHT,
    CLR_WRONG,
    CLR_OUT_OF_BOUNDS /* so other memory may have been hit too */
} clr_verdict;

/* Judges a run that began with a reset. A blind dataset's outputs go into `fingerprint`. */
CLR_CHECKED clrec_status clr_rig_check(clr_rig *rig, clr_verdict *verdict, clr_text *why,
                                       json_t *fingerprint, clrec_error *error);

#endif
