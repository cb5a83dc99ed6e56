#include "tuner/cli/commands.h"

#pragma weak clr_command_tune
#pragma weak clr_command_space
#pragma weak clr_command_build
#pragma weak clr_command_compare
#pragma weak clr_command_capture
#pragma weak clr_command_replay
#pragma weak clr_command_templates
#pragma weak clr_command_init
#pragma weak clr_command_worker

int main(int argc, char **argv)
{
    const clr_command *commands[] = {
        &clr_command_tune,      &clr_command_space,   &clr_command_build,
        &clr_command_compare,   &clr_command_capture, &clr_command_replay,
        &clr_command_templates, &clr_command_init,    &clr_command_worker,
    };
    size_t count = 0;
    for (size_t i = 0; i < CLR_COUNT(commands); i++)
        if (commands[i])
            commands[count++] = commands[i];
    return clr_cli_main("cltuner", "Finds the fastest correct variant of an OpenCL kernel.",
                        commands, count, argc, argv);
}
