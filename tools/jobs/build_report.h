/*
 * Prints what `cltuner build` and `clrecords rebuild` made. Records that failed go to stderr even
 * with --json, and any failure gives an exit code other than 0.
 */
#ifndef CLR_TOOLS_JOBS_BUILD_REPORT_H
#define CLR_TOOLS_JOBS_BUILD_REPORT_H

#include "tools/cli/command.h"
#include "tuner/session/session.h"

/* `results` is the array of the job's results. Returns the exit code. */
int clr_cli_print_build_report(const clr_arguments *arguments, json_t *results,
                               const clr_build_totals *totals);

#endif
