/* Taking a trusted variant's outputs as what is expected. */
#ifndef CLR_MEASURE_TRUTH_H
#define CLR_MEASURE_TRUTH_H

#include "tuner/measure/stopwatch.h"

/*
 * Runs the variant on the filled dataset and keeps each output that has no `expect`, or every
 * output with `over_expect`. A variant that is plainly wrong is CLREC_BAD_INPUT.
 */
CLR_CHECKED clrec_status clr_dataset_adopt(clr_dataset *dataset, clr_stand *stand,
                                           clr_variant *variant, bool over_expect,
                                           clrec_error *error);

#endif
