#include "records/base/file.h"
#include "records/base/json.h"
#include "support/base/alloc.h"
#include "support/source/includes.h"
#include "tools/cli/commands.h"
#include "tools/cli/output.h"
#include "tuner/spec/draft/draft.h"
#include "tuner/spec/templates.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that already has these bytes is in nobody's way: templates share headers. */
static clrec_status check_free(const char *path, const char *bytes, size_t size, clrec_error *error)
{
    struct stat info;
    if (lstat(path, &info) != 0)
        return CLREC_OK;
    clr_text old = {0};
    bool same = S_ISREG(info.st_mode) && clr_file_read(path, size, &old, NULL) == CLREC_OK &&
                old.size == size && memcmp(clr_text_string(&old), bytes, size) == 0;
    clr_text_free(&old);
    return same ? CLREC_OK
                : clr_fail(error, CLREC_BAD_INPUT,
                           "%s exists, so nothing was written; choose another --out, or replace it "
                           "with --force",
                           path);
}

static clrec_status visit_files(json_t *files, const char *folder, bool write, clrec_error *error)
{
    const char *name;
    json_t *value;
    json_object_foreach (files, name, value) {
        const clr_embedded_file *file = clr_template_file(name, "");
        char *path = clr_path_join(folder, strlen(folder), name);
        clrec_status status = write ? clr_file_publish(path, file->data, file->size, error)
                                    : check_free(path, file->data, file->size, error);
        free(path);
        CLR_TRY(status);
    }
    return CLREC_OK;
}

static void print_files(json_t *files, const char *folder, bool as_json)
{
    json_t *report = clr_must(json_pack("{s:[]}", "files"));
    const char *name;
    json_t *value;
    json_object_foreach (files, name, value) {
        char *path = clr_path_join(folder, strlen(folder), name);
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
    clr_spec spec;
    clrec_status status = clr_template_load(name, files, &spec, error);
    if (status == CLREC_OK && !clr_json_flag(options, "force"))
        status = visit_files(files, folder, false, error);
    if (status == CLREC_OK)
        status = clr_folder_make(folder, error);
    if (status == CLREC_OK)
        status = visit_files(files, folder, true, error);
    if (status == CLREC_OK)
        print_files(files, folder, clr_json_flag(options, "json"));
    clr_spec_clear(&spec);
    json_decref(files);
    return status;
}

/* The real path of the folder that the spec goes to, with a final slash. The caller frees it. */
static char *spec_folder(const char *out)
{
    struct stat info;
    bool to_file = !out && fstat(STDOUT_FILENO, &info) == 0 && S_ISREG(info.st_mode);
    char *redirected = to_file ? realpath("/proc/self/fd/1", NULL) : NULL;
    /* A log or a temporary file is not where the spec will stay. */
    const char *extension = redirected ? strrchr(redirected, '.') : NULL;
    const char *file = out ? out : extension && strcmp(extension, ".json") == 0 ? redirected : "";
    char *folder = clr_path_join(file, clr_path_folder_length(file), ".");
    char *real = realpath(folder, NULL);
    char *result = clr_must(clr_format("%s/", real && strcmp(real, "/") != 0 ? real : ""));
    free(real);
    free(folder);
    free(redirected);
    return result;
}

static json_t *relative_path(const char *folder, const char *path)
{
    char *real = realpath(path, NULL);
    char *problem = clr_must(clr_format("%s/", real ? real : path));
    size_t shared = 0;
    for (size_t at = 0; folder[at] && folder[at] == problem[at]; at++)
        shared = folder[at] == '/' ? at + 1 : shared;
    clr_text text = {0};
    /* With only the root in common, the absolute path is the plainer one. */
    shared = shared > 1 ? shared : 0;
    for (const char *at = folder + shared; shared && *at; at++)
        clr_text_add(&text, *at == '/' ? "../" : "");
    clr_text_add(&text, problem + shared);
    json_t *result = text.size ? json_stringn(text.data, text.size - 1) : json_string(".");
    clr_text_free(&text);
    free(problem);
    free(real);
    return result;
}

/* One line for each key and each argument, as people write specs. */
static void format_spec(json_t *spec, clr_text *out)
{
    const char *key, *separator = "{";
    json_t *value;
    json_object_foreach (spec, key, value) {
        bool rows = json_is_object(json_array_get(value, 0));
        clr_text_printf(out, "%s\n  \"%s\": ", separator, key);
        for (size_t i = 0; i < (rows ? json_array_size(value) : 1); i++) {
            char *text =
                clr_must(json_dumps(rows ? json_array_get(value, i) : value, JSON_ENCODE_ANY));
            clr_text_printf(out, "%s%s", !rows ? "" : i ? ",\n    " : "[\n    ", text);
            free(text);
        }
        clr_text_add(out, rows ? "\n  ]" : "");
        separator = ",";
    }
    clr_text_add(out, "\n}\n");
}

static clrec_status set_paths(const char *source, const json_t *options, json_t *spec,
                              clrec_error *error)
{
    const json_t *given = json_object_get(options, "include-dir");
    char *folder = spec_folder(clr_json_string(options, "out", NULL));
    json_t *folders = clr_must(json_array());
    int failed = json_object_set_new(spec, "source", relative_path(folder, source));
    for (size_t i = 0; i < json_array_size(given); i++)
        failed |= json_array_append_new(
            folders, relative_path(folder, json_string_value(json_array_get(given, i))));
    if (given)
        json_object_set(spec, "include_dirs", folders);
    json_decref(folders);
    free(folder);
    return failed ? clr_fail(error, CLREC_BAD_INPUT, "a spec cannot hold a path that is not UTF-8")
                  : CLREC_OK;
}

static clrec_status write_spec(json_t *spec, const json_t *options, clrec_error *error)
{
    const char *out = clr_json_string(options, "out", NULL);
    clr_text text = {0};
    format_spec(spec, &text);
    clrec_status status = text.failed ? clr_fail_memory(error) : CLREC_OK;
    if (status == CLREC_OK && out && !clr_json_flag(options, "force"))
        status = check_free(out, text.data, text.size, error);
    if (status == CLREC_OK && out)
        status = clr_file_publish(out, text.data, text.size, error);
    if (status == CLREC_OK && (!out || clr_json_flag(options, "json")))
        fputs(text.data, stdout);
    clr_text_free(&text);
    return status;
}

static clrec_status draft(const char *path, const json_t *options, clrec_error *error)
{
    if (access(path, F_OK) != 0)
        return clr_fail(error, CLREC_BAD_INPUT, "%s does not exist%s", path,
                        clr_template_file(path, ".json") ? "; for the template, use --from" : "");
    clr_includes includes = {.source_root = &(clr_source_root){.spec_path = ""},
                             .folders = json_object_get(options, "include-dir"),
                             .predefined = ""};
    clr_text source = {0}, notes = {0};
    json_t *spec = clr_must(json_pack("{s:i}", "format", CLR_SPEC_FORMAT));
    clrec_status status = clr_includes_inline(&includes, path, &source, error);
    if (status == CLREC_OK)
        status = set_paths(path, options, spec, error);
    json_object_set(spec, "kernel", json_object_get(options, "kernel"));
    if (status == CLREC_OK)
        status = clr_draft_spec(clr_text_string(&source), spec, &notes, error);
    if (status == CLREC_OK)
        status = write_spec(spec, options, error);
    if (status == CLREC_OK)
        fputs(clr_text_string(&notes), stderr);
    json_decref(spec);
    clr_text_free(&source);
    clr_text_free(&notes);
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
        "The arguments come from the kernel's signature, and the parameters from the macros\n"
        "that it uses without defining them.",
    .example = "cltuner init blur.cl --out blur.json",
    .options = options,
    .max_operands = 1,
    .run = run,
};
