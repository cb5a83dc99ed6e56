#include "tools/cli/commands.h"

int main(int argc, char **argv)
{
    static const clr_command *const commands[] = {
        &clr_command_list,   &clr_command_show,    &clr_command_explain, &clr_command_run,
        &clr_command_verify, &clr_command_rebuild, &clr_command_prune,   &clr_command_merge,
        &clr_command_export, &clr_command_report,  &clr_command_exec,
    };
    return clr_cli_main("clrecords",
                        "Inspects, maintains and ships tuned kernels and their binaries.", commands,
                        CLR_COUNT(commands), argc, argv);
}
