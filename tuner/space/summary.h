/*
 * Describes a space as JSON: its size, and what each constraint and limit rejects. `cltuner space`
 * prints the object. Its keys are released, and must stay.
 */
#ifndef CLR_TUNER_SPACE_SUMMARY_H
#define CLR_TUNER_SPACE_SUMMARY_H

#include "tuner/space/space.h"

/* A count as a new JSON integer. Past 2^53 counts are rounded, so it is then a real. */
json_t *clr_count_json(double count);

/* A new {"total", "valid", "estimated", "params", "constraints", "limits", "emptied_by"}. */
json_t *clr_space_summary(clr_space *space);

#endif
