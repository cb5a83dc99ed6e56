/*
 * Gets a dataset's expected outputs by running a trusted kernel: the spec's reference, or a
 * reference variant. It is done once for each case. A reference that writes out of bounds, changes
 * an input or never touches an output is refused here; check_review.h looks closer.
 */
#ifndef CLR_TUNER_MEASURE_REFERENCE_OUTPUT_H
#define CLR_TUNER_MEASURE_REFERENCE_OUTPUT_H

#include "tuner/measure/timer.h"

/*
 * Runs the variant on the filled dataset and keeps each output that has no `expect`, or every
 * output with `over_expect`. A variant that is plainly wrong is CLREC_BAD_INPUT.
 */
CLR_CHECKED clrec_status clr_dataset_adopt(clr_dataset *dataset, clr_device_context *device_context,
                                           clr_variant *variant, bool over_expect,
                                           clrec_error *error);

#endif
