#include "tools/cli/commands.h"

int main(int argc, char **argv)
{
    static const clr_command *const commands[] = {
        &clr_command_tune,      &clr_command_space,   &clr_command_build,   &clr_command_compile,
        &clr_command_targets,   &clr_command_compare, &clr_command_capture, &clr_command_replay,
        &clr_command_templates, &clr_command_init,    &clr_command_serve,   &clr_command_worker,
    };
    return clr_cli_main("cltuner", "Finds the fastest correct variant of an OpenCL kernel.",
                        commands, CLR_COUNT(commands), argc, argv);
}
