/*
 * Connects a command to a session: the options that choose its workers, and the callback that shows
 * its events. Progress and warnings go to stderr as they come. Results are collected, so that the
 * command can print them whole on stdout once the job has succeeded.
 */
#ifndef CLR_TOOLS_JOBS_CONSOLE_H
#define CLR_TOOLS_JOBS_CONSOLE_H

#include "tools/cli/command.h"
#include "tuner/session/session.h"

/* Rows for the option table of every command that opens a session. */
/* clang-format off */
#define CLR_SESSION_OPTIONS \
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
#define CLR_MAX_LAUNCH_OPTION \
    {"max-launch-ms", CLR_OPTION_MILLISECONDS, "MS", "let no variant win whose longest launch takes more"}
/* clang-format on */

/* A zeroed struct can be closed. It must not be moved while it is open. */
typedef struct clr_console {
    clr_session *session;
    json_t *results; /* an array of the results so far */
    size_t damage_count;
    int64_t progress_due_ns;
    bool line_is_open; /* the terminal's last line is a progress line */
} clr_console;

/* Opens console->session, with the workers and the `--keep` that the command line asks for. */
CLR_CHECKED clrec_status clr_console_open(clr_console *console, const clr_arguments *arguments,
                                          const char *store_path, clr_session_access access,
                                          clrec_error *error);

/* Erases the progress line. Call it before printing anything else. */
void clr_console_end_progress(clr_console *console);
void clr_console_close(clr_console *console);

#endif
