/*
 * The commands of cltuner and clrecords. To add one, define its clr_command in a new file of the
 * program's folder, declare it here, and add it to the table in that folder's main.c, whose order
 * is that of the help.
 */
#ifndef CLR_TOOLS_CLI_COMMANDS_H
#define CLR_TOOLS_CLI_COMMANDS_H

#include "tools/cli/command.h"

/* cltuner */
extern const clr_command clr_command_tune;
extern const clr_command clr_command_space;
extern const clr_command clr_command_build;
extern const clr_command clr_command_compile;
extern const clr_command clr_command_targets;
extern const clr_command clr_command_compare;
extern const clr_command clr_command_capture;
extern const clr_command clr_command_replay;
extern const clr_command clr_command_templates;
extern const clr_command clr_command_init;
extern const clr_command clr_command_serve;
extern const clr_command clr_command_worker;

/* clrecords */
extern const clr_command clr_command_list;
extern const clr_command clr_command_show;
extern const clr_command clr_command_explain;
extern const clr_command clr_command_run;
extern const clr_command clr_command_verify;
extern const clr_command clr_command_rebuild;
extern const clr_command clr_command_prune;
extern const clr_command clr_command_merge;
extern const clr_command clr_command_export;
extern const clr_command clr_command_report;
extern const clr_command clr_command_exec;

#endif
