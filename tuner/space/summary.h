/* What `cltuner space` says of a space. */
#ifndef CLR_TUNER_SPACE_SUMMARY_H
#define CLR_TUNER_SPACE_SUMMARY_H

#include "tuner/space/space.h"

/* An integer, or past 2^53, where a count is rounded, a real. */
json_t *clr_count_json(double count);

/* A new {"total", "valid", "estimated", "params", "constraints", "limits", "emptied_by"}. */
json_t *clr_space_summary(clr_space *space);

#endif
