#include "records/base/file.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/source/includes.h"
#include "tools/cli/commands.h"
#include "tuner/spec/draft/new_spec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void print_files(json_t *files, const char *folder, bool as_json)
{
    json_t *report = clr_must(json_pack("{s:[]}", "files"));
    const char *name;
    json_t *value;
    json_object_foreach (files, name, value) {
        char *path = clr_must(clr_path_join(folder, strlen(folder), name));
        json_array_append_new(json_object_get(report, "files"), clr_json_text(path));
        if (!as_json)
            puts(path);
        free(path);
    }
    if (as_json)
        clr_cli_print_json(report);
    json_decref(report);
}

static clrec_status copy_template(const char *name, const json_t *options, clrec_error *error)
{
    const char *folder = clr_json_string(options, "out", ".");
    json_t *files = clr_must(json_object());
    clrec_status status =
        clr_template_copy(name, folder, clr_json_flag(options, "force"), files, error);
    if (status == CLREC_OK)
        print_files(files, folder, clr_json_flag(options, "json"));
    json_decref(files);
    return status;
}

/* The *.json file that stdout is redirected to, or NULL. The caller frees it. */
static char *redirected_spec_path(void)
{
    struct stat info;
    bool to_file = fstat(STDOUT_FILENO, &info) == 0 && S_ISREG(info.st_mode);
    char *path = to_file ? realpath("/proc/self/fd/1", NULL) : NULL;
    const char *extension = path ? strrchr(path, '.') : NULL;
    if (extension && strcmp(extension, ".json") == 0)
        return path;
    /* A log or a temporary file is not where the spec will stay. */
    free(path);
    return NULL;
}

static clrec_status draft(const char *path, const json_t *options, clrec_error *error)
{
    const char *out = clr_json_string(options, "out", NULL);
    char *redirected = redirected_spec_path();
    clr_new_spec request = {.source_path = path,
                            .kernel = json_object_get(options, "kernel"),
                            .include_dirs = json_object_get(options, "include-dir"),
                            .defines = json_object_get(options, "define"),
                            .device = clr_json_string(options, "device", NULL),
                            .spec_path = out          ? out
                                         : redirected ? redirected
                                                      : ""};
    clr_text text = {0}, notes = {0};
    clrec_status status = clr_new_spec_draft(&request, &text, &notes, error);
    if (status == CLREC_OK && out)
        status = clr_new_spec_save(out, &text, clr_json_flag(options, "force"), error);
    if (status == CLREC_OK && (!out || clr_json_flag(options, "json")))
        fputs(clr_text_string(&text), stdout);
    if (status == CLREC_OK)
        fputs(clr_text_string(&notes), stderr);
    clr_text_free(&text);
    clr_text_free(&notes);
    free(redirected);
    return status;
}

static int run(const clr_arguments *arguments)
{
    const char *from = clr_json_string(arguments->options, "from", NULL);
    clrec_error error;
    clrec_status status;
    if ((from != NULL) == (arguments->operand_count == 1))
        status =
            clr_fail(&error, CLREC_BAD_INPUT,
                     "give either a kernel's file or --from TEMPLATE; see `cltuner init --help`");
    else if (from)
        status = copy_template(from, arguments->options, &error);
    else
        status = draft(arguments->operands[0], arguments->options, &error);
    return status == CLREC_OK ? CLR_EXIT_DONE : clr_cli_fail(&error);
}

static const clr_option options[] = {
    {"kernel", CLR_OPTION_TEXT, "NAME", "the kernel to tune (default: the file's first)"},
    {"include-dir", CLR_OPTION_TEXTS, "DIR", "a folder with the kernel's headers"},
    {"define", CLR_OPTION_TEXTS, "NAME=VALUE", "a macro that the kernel's host defines"},
    {"device", CLR_OPTION_TEXT, "D", "the device whose compiler is asked (default 0)"},
    {"from", CLR_OPTION_TEXT, "TEMPLATE", "copy a shipped template's files instead"},
    {"out", CLR_OPTION_TEXT, "PATH", "the draft's file (default: stdout), or the copy's folder"},
    {"force", CLR_OPTION_FLAG, NULL, "replace files that exist"},
    {"json", CLR_OPTION_FLAG, NULL, "print the draft even with --out, or the copied files as JSON"},
    {0}};

const clr_command clr_command_init = {
    .name = "init",
    .operands = "[KERNEL.cl]",
    .summary = "Draft a spec from a kernel, or copy a template to edit",
    .details =
        "The device's compiler tells the arguments, and the macros that the kernel leaves open,\n"
        "which become parameters. Every guess is listed on stderr and in the draft.",
    .example = "cltuner init blur.cl --out blur.json",
    .options = options,
    .max_operands = 1,
    .run = run,
};
