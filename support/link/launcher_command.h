/*
 * Builds the command line that starts `cltuner worker` from the user's --via and --worker-path. A
 * link calls it once. The command is run without a local shell, so nothing in it is expanded on
 * this machine.
 *
 * ssh, autossh, dbclient, rsh and adb do start a shell at the other end. They are known by name,
 * and the worker's path is quoted for them.
 */
#ifndef CLR_SUPPORT_LINK_LAUNCHER_COMMAND_H
#define CLR_SUPPORT_LINK_LAUNCHER_COMMAND_H

#include "records/base/error.h"

/*
 * Splits `via` with the shell's quoting but none of its expansions, and appends `worker_path`
 * (NULL for cltuner) and "worker". With no `via`, the default is the cltuner beside this program.
 * The path is quoted for the shell that ssh or adb starts. The array ends with NULL.
 */
CLR_CHECKED clrec_status clr_launcher_command(const char *via, const char *worker_path,
                                              char ***words, clrec_error *error);
void clr_words_free(char **words);

/* The path of the cltuner beside this program, which the caller frees; NULL without memory. */
char *clr_local_cltuner(void);

#endif
