#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tuner/worker/host.h"

#include <unistd.h>

static int run(const clr_arguments *arguments)
{
    (void)arguments;
    clrec_error error;
    if (isatty(STDIN_FILENO) || isatty(STDOUT_FILENO)) {
        clr_error_set(&error, CLREC_BAD_INPUT,
                      "a worker talks to cltuner over pipes, not to a terminal; behind --via, turn "
                      "the terminal off, as with 'ssh -T' or 'adb shell -T', and give srun neither "
                      "--pty nor --unbuffered");
        return clr_cli_fail(&error);
    }
    return clr_host_serve(&error) == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

const clr_command clr_command_worker = {
    .name = "worker",
    .summary = "Build and time variants for another cltuner, over stdin and stdout",
    .details = "cltuner starts this by itself, here or through --via.",
    .example = "cltuner tune gemm --via 'ssh board'",
    .run = run,
};
