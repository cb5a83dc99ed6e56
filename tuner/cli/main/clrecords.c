#include "tuner/cli/commands.h"

#pragma weak clr_command_list
#pragma weak clr_command_show
#pragma weak clr_command_explain
#pragma weak clr_command_run
#pragma weak clr_command_verify
#pragma weak clr_command_rebuild
#pragma weak clr_command_prune
#pragma weak clr_command_merge
#pragma weak clr_command_export
#pragma weak clr_command_report
#pragma weak clr_command_exec

int main(int argc, char **argv)
{
    const clr_command *commands[] = {
        &clr_command_list,   &clr_command_show,    &clr_command_explain, &clr_command_run,
        &clr_command_verify, &clr_command_rebuild, &clr_command_prune,   &clr_command_merge,
        &clr_command_export, &clr_command_report,  &clr_command_exec,
    };
    size_t count = 0;
    for (size_t i = 0; i < CLR_COUNT(commands); i++)
        if (commands[i])
            commands[count++] = commands[i];
    return clr_cli_main("clrecords",
                        "Inspects, maintains and ships tuned kernels and their binaries.", commands,
                        count, argc, argv);
}
