/*
 * Tests the check itself: could a wrong kernel pass on this data? A worker asks once for each case,
 * when the expected outputs are known and before any variant is judged.
 *
 * What no user can mean is a *mistake*, and refuses the spec. What a user may mean is a *gap*: the
 * tuning goes on, and its summary and record list the gaps as "unchecked". A gap is
 * {"cause", "message"}. Records keep the causes, so their names are promised.
 */
#ifndef CLR_TUNER_MEASURE_CHECK_REVIEW_H
#define CLR_TUNER_MEASURE_CHECK_REVIEW_H

#include "tuner/measure/dataset.h"
#include "tuner/measure/device_context.h"

/* Each level does all that the one before it does. */
typedef enum clr_review_level {
    CLR_REVIEW_NONE,
    CLR_REVIEW_REPORT,  /* a mistake is only a gap, since a stored spec cannot be edited */
    CLR_REVIEW_REFUSE,  /* a mistake is CLREC_BAD_INPUT */
    CLR_REVIEW_WARM_UP, /* so is recorded data with constant outputs, as from a warm-up */
} clr_review_level;

/* Appends the gaps to the array `gaps`. A refusal begins with the argument's JSON path. */
CLR_CHECKED clrec_status clr_check_review(const clr_dataset *dataset,
                                          const clr_device_context *device_context,
                                          clr_review_level level, json_t *gaps, clrec_error *error);

#endif
