/*
 * Finds an outside program, such as a compiler, and runs it to its end as a filter: bytes in, bytes
 * and a log out. There is no time limit here, so call it from a worker or a sandbox. The program
 * dies with its caller.
 */
#ifndef CLR_SUPPORT_PROCESS_TOOL_H
#define CLR_SUPPORT_PROCESS_TOOL_H

#include "records/base/text.h"

/* The path of the program in the first of the `folders` that has it, which the caller frees; or
 * NULL. Colons separate the folders, as in PATH. */
char *clr_tool_find(const char *name, const char *folders);

/*
 * Appends its stdout to `output` and its stderr, as UTF-8, to `log`. Its streams are files, so it
 * may open /dev/stdin and /dev/stdout and seek in them. CLREC_FAILED unless it exits with 0.
 */
CLR_CHECKED clrec_status clr_tool_run(const char *const *words, const clr_text *input,
                                      clr_text *output, clr_text *log, clrec_error *error);

#endif
