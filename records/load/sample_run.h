/*
 * One run of a plan's current code on scratch data, compared with its record's sample of the right
 * outputs, for self_test.c. It runs at the record's own shape, which is the only one whose outputs
 * are known. The application's memory and values are not touched, but the kernels' arguments are.
 */
#ifndef CLR_RECORDS_LOAD_SAMPLE_RUN_H
#define CLR_RECORDS_LOAD_SAMPLE_RUN_H

#include "records/load/handles.h"

/* CLREC_WRONG_RESULT if the code is to blame, and CLREC_NOT_FOUND if it cannot be tested. */
CLR_CHECKED clrec_status clr_sample_run(const clrec_plan *plan, cl_command_queue queue,
                                        clrec_error *error);

#endif
