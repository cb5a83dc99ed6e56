/*
 * Formats the summary of a range tuning for people. Like summary_text.h, it reads only the JSON
 * that
 * --json prints, so the two forms cannot disagree.
 */
#ifndef CLR_TOOLS_JOBS_RANGE_TEXT_H
#define CLR_TOOLS_JOBS_RANGE_TEXT_H

#include "records/base/text.h"

#include <jansson.h>

/* Appends what the summary says of its range. clr_summary_text adds the times. */
void clr_range_text(const json_t *summary, clr_text *out);

#endif
