/* Checking results on the device, so that only a verdict is read back. */
#ifndef CLR_MEASURE_CHECKER_H
#define CLR_MEASURE_CHECKER_H

#include "tuner/measure/bench.h"
#include "tuner/measure/memory.h"

/* Builds the kernels unless the bench has them. */
CLR_CHECKED clrec_status clr_checker_prepare(clr_bench *bench, clrec_error *error);

/* Sets doubts[i] to 0 if memories[i] and its guards are surely right, else to 1. */
CLR_CHECKED clrec_status clr_checker_run(clr_bench *bench, const clr_memory *memories, size_t count,
                                         cl_uint *doubts, clrec_error *error);

/* Enqueues a read of all of bench->sweep. */
CLR_CHECKED clrec_status clr_checker_sweep(clr_bench *bench, clrec_error *error);

void clr_checker_destroy(struct clr_checker *checker);

#endif
