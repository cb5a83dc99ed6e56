/* The command that starts a worker. It is run without a shell. */
#ifndef CLR_SUPPORT_LINK_LAUNCHER_COMMAND_H
#define CLR_SUPPORT_LINK_LAUNCHER_COMMAND_H

#include "records/base/error.h"

/*
 * Splits `via` with the shell's quoting but none of its expansions, and appends `worker_path`
 * (NULL for cltuner) and "worker". With no `via`, the default is the cltuner beside this program.
 * The path is quoted for the shell that ssh or adb starts. The array ends with NULL.
 */
CLR_CHECKED clrec_status clr_worker_words(const char *via, const char *worker_path, char ***words,
                                          clrec_error *error);
void clr_words_free(char **words);

#endif
