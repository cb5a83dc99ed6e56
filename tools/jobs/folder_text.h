/*
 * Formats the result of `cltuner tune FOLDER` for people, a line for each spec. Like
 * summary_text.h, it reads only the JSON that --json prints.
 */
#ifndef CLR_TOOLS_JOBS_FOLDER_TEXT_H
#define CLR_TOOLS_JOBS_FOLDER_TEXT_H

#include "records/base/json.h"

/* Gives each entry of `specs` its "results": those of the tuning summaries that have its name. */
void clr_folder_attach_results(json_t *specs, const json_t *summaries);

/* Appends the table. Returns how many specs were tried and got no record. */
size_t clr_folder_text(const json_t *specs, clr_text *out);

#endif
