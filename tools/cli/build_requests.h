/* What `cltuner build` and `clrecords rebuild` share. */
#ifndef CLR_TOOLS_CLI_BUILD_REQUESTS_H
#define CLR_TOOLS_CLI_BUILD_REQUESTS_H

#include "tools/cli/pool_options.h"
#include "tuner/session/build_request.h"

/* A zeroed struct is empty. */
typedef struct clr_build_report {
    json_t *entries; /* clr_build_request_json of each */
    uint64_t builds, untouched;
    clrec_status worst;
} clr_build_report;

/* Fills the orders, enters them in the book, and clears them. */
CLR_CHECKED clrec_status clr_cli_run_build_requests(clr_session *session,
                                                    clr_build_request *requests, size_t count,
                                                    clr_build_report *report, clrec_error *error);

/* Prints and empties the book, and returns the exit code. */
int clr_cli_print_build_report(const clr_arguments *arguments, clr_build_report *report);

#endif
