/* Checking results on the device, so that only a verdict is read back. */
#ifndef CLR_MEASURE_CHECKER_H
#define CLR_MEASURE_CHECKER_H

#include "tuner/measure/memory.h"
#include "tuner/measure/stand.h"

/* Builds the kernels unless the stand has them. */
CLR_CHECKED clrec_status clr_checker_prepare(clr_stand *stand, clrec_error *error);

/* Sets doubts[i] to 0 if memories[i] and its guards are surely right, else to 1. */
CLR_CHECKED clrec_status clr_checker_run(clr_stand *stand, const clr_memory *memories, size_t count,
                                         cl_uint *doubts, clrec_error *error);

/* Enqueues a read of all of stand->sweep. */
CLR_CHECKED clrec_status clr_checker_sweep(clr_stand *stand, clrec_error *error);

void clr_checker_destroy(struct clr_checker *checker);

#endif
