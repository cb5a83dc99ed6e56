/* What the commands that use workers share. */
#ifndef CLR_TOOLS_CLI_POOL_OPTIONS_H
#define CLR_TOOLS_CLI_POOL_OPTIONS_H

#include "tools/cli/command.h"
#include "tuner/session/session.h"

/* Rows of an option table, for clr_pool_open. */
/* clang-format off */
#define CLR_POOL_OPTIONS \
    {"device", CLR_OPTION_TEXT, "D", "an index, P:D, pci:ADDRESS or part of a name; several as 0,1 or all (default 0)"}, \
    {"jobs", CLR_OPTION_POSITIVE, "N", "workers on each machine (default: what cores and memory allow)"}, \
    {"timeout", CLR_OPTION_SECONDS, "S", "the limit for each build and each launch (default 60)"}, \
    {"cold-cache", CLR_OPTION_FLAG, NULL, "flush the device's cache before each timed launch"}, \
    {"check", CLR_OPTION_CHOICE, "auto|device|host", "where results are compared (default auto)"}, \
    {"via", CLR_OPTION_TEXTS, "COMMAND", "start workers through a launcher such as 'ssh board'; may be repeated"}, \
    {"worker-path", CLR_OPTION_TEXT, "PATH", "the cltuner to run there"}, \
    {"link-timeout", CLR_OPTION_SECONDS, "S", "the silence after which a link counts as lost (default 30)"}, \
    {"warp-size", CLR_OPTION_POSITIVE, "N", "use this as hw.warp_size"}, \
    {"local-mem-bytes", CLR_OPTION_POSITIVE, "N", "use this as hw.local_mem_bytes"}, \
    {"max-work-group-size", CLR_OPTION_POSITIVE, "N", "use this as hw.max_work_group_size"}, \
    {"json", CLR_OPTION_FLAG, NULL, "print JSON"}
/* clang-format on */

/* Opens the pool, and then the store at `records` for writing unless that is NULL. */
CLR_CHECKED clrec_status clr_cli_open_session(const clr_arguments *arguments, const char *records,
                                              clr_session *session, clrec_error *error);
void clr_cli_choose_model(clr_session *session, size_t model);
void clr_cli_close_session(clr_session *session);

/* Shows one line on stderr, in place on a terminal and now and then elsewhere. NULL ends it. */
void clr_cli_progress(const char *line);
bool clr_cli_progress_is_due(void);

#endif
