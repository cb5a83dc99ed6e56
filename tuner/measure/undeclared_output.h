/*
 * Tells a spec that lacks `"access": "out"` from a variant that damages an input. Both look like a
 * changed input, but the first must end the search: it fails every true variant, and lets one win
 * that writes nothing. A trial asks after a failed check.
 */
#ifndef CLR_TUNER_MEASURE_UNDECLARED_OUTPUT_H
#define CLR_TUNER_MEASURE_UNDECLARED_OUTPUT_H

#include "tuner/measure/timer.h"

/*
 * The buffers must hold the result of one run after a reset; the variant may be run once more.
 * *found is an input that the kernel treats as an output, or NULL.
 */
CLR_CHECKED clrec_status clr_find_undeclared_output(clr_test_buffers *buffers, clr_variant *variant,
                                                    const clr_arg **found, clrec_error *error);

#endif
