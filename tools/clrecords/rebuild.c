#include "records/base/json.h"
#include "tools/cli/commands.h"
#include "tools/jobs/build_report.h"
#include "tools/jobs/console.h"

static const clr_option OPTIONS[] = {
    {"name", CLR_OPTION_TEXT, "NAME", "only this operation"},
    CLR_SESSION_OPTIONS,
    {0},
};

static int run(const clr_arguments *arguments)
{
    const char *name = clr_json_string(arguments->options, "name", NULL);
    clr_console console;
    clr_build_totals totals = {0};
    clrec_error error;
    clrec_status status =
        clr_console_open(&console, arguments, arguments->operands[0], CLR_SESSION_UPDATE, &error);
    if (status == CLREC_OK)
        status = clr_session_rebuild(console.session, name, &totals, &error);
    int code = status == CLREC_OK ? clr_cli_print_build_report(arguments, console.results, &totals)
                                  : clr_cli_fail(&error);
    clr_console_close(&console);
    return code == CLR_EXIT_DONE && totals.damaged ? CLR_EXIT_FAILED : code;
}

const clr_command clr_command_rebuild = {
    .name = "rebuild",
    .operands = "DIR",
    .summary = "Make the binaries anew after a driver update or damage, with no search",
    .details =
        "Each is built from the stored source and checked. Records that are fine stay as they are.",
    .example = "clrecords rebuild out --device 0",
    .options = OPTIONS,
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
