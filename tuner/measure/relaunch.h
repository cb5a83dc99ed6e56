/*
 * Other ways than a reset to prepare test buffers for a launch, for the audit. A right kernel's
 * result depends on its inputs alone, so it must pass the usual check after each of them. A trial
 * and the audit both ask here whether a failed launch has left any trace.
 */
#ifndef CLR_TUNER_MEASURE_RELAUNCH_H
#define CLR_TUNER_MEASURE_RELAUNCH_H

#include "tuner/measure/test_buffers.h"

/*
 * As a reset, but every byte of the outputs, the temps and the guards is `byte`. What the reference
 * does not write keeps its usual poison.
 */
CLR_CHECKED clrec_status clr_test_buffers_repoison(clr_test_buffers *buffers, cl_uchar byte,
                                                   clrec_error *error);

/* As a reset, but the temps stay as the last launch left them. */
CLR_CHECKED clrec_status clr_test_buffers_reset_but_temps(clr_test_buffers *buffers,
                                                          clrec_error *error);

/* Moves the buffers, with their temps, to other data of the same shape. Bind the variant again. */
CLR_CHECKED clrec_status clr_test_buffers_switch(clr_test_buffers *buffers,
                                                 const clr_dataset *dataset, clrec_error *error);

/* In place of a byte, for buffers that were not repoisoned. */
enum { CLR_USUAL_POISON = -1 };

/*
 * Whether the buffers look as if the driver had accepted a step of the launch and not run it. For
 * one step, every output is as it was before; for several, some output or temp is. `poison` is the
 * byte that they were repoisoned with.
 */
CLR_CHECKED clrec_status clr_test_buffers_look_untouched(const clr_test_buffers *buffers,
                                                         const clr_launch *launch, int poison,
                                                         bool *untouched, clrec_error *error);

/* Whether the reference leaves some of an `out` argument unwritten. */
bool clr_data_has_gaps(const clr_data *data);

#endif
