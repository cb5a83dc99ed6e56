#include "tuner/spec/draft/new_spec.h"

#include "records/base/file.h"
#include "records/base/json.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/source/includes.h"
#include "support/source/macro_expansion.h"
#include "tuner/spec/draft/draft.h"
#include "tuner/spec/templates.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Fails if the path is taken. A file with these very bytes is fine, since templates share headers.
 */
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
        char *path = clr_must(clr_path_join(folder, strlen(folder), name));
        clrec_status status = write ? clr_file_publish(path, file->data, file->size, error)
                                    : check_free(path, file->data, file->size, error);
        free(path);
        CLR_TRY(status);
    }
    return CLREC_OK;
}

clrec_status clr_template_copy(const char *name, const char *folder, bool force, json_t *files,
                               clrec_error *error)
{
    clr_spec spec;
    clrec_status status = clr_template_load(name, files, &spec, error);
    clr_spec_clear(&spec);
    CLR_TRY(status);
    if (!force)
        CLR_TRY(visit_files(files, folder, false, error));
    CLR_TRY(clr_folder_make(folder, error));
    return visit_files(files, folder, true, error);
}

/* The real path of the file's folder, with a final slash. The caller frees it. */
static char *real_folder_of(const char *file)
{
    char *folder = clr_must(clr_path_join(file, clr_path_folder_length(file), "."));
    char *real = realpath(folder, NULL);
    char *result = clr_must(clr_format("%s/", real && strcmp(real, "/") != 0 ? real : ""));
    free(real);
    free(folder);
    return result;
}

static json_t *relative_path(const char *folder, const char *path)
{
    char *real = realpath(path, NULL);
    char *target = clr_must(clr_format("%s/", real ? real : path));
    size_t shared = 0;
    for (size_t at = 0; folder[at] && folder[at] == target[at]; at++)
        shared = folder[at] == '/' ? at + 1 : shared;
    clr_text text = {0};
    /* With only the root in common, the absolute path is the plainer one. */
    shared = shared > 1 ? shared : 0;
    for (const char *at = folder + shared; shared && *at; at++)
        clr_text_add(&text, *at == '/' ? "../" : "");
    clr_text_add(&text, target + shared);
    json_t *result = text.size ? json_stringn(text.data, text.size - 1) : json_string(".");
    clr_text_free(&text);
    free(target);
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

static clrec_status set_paths(const clr_new_spec *request, json_t *spec, clrec_error *error)
{
    const json_t *given = request->include_dirs;
    char *folder = real_folder_of(request->spec_path);
    json_t *folders = clr_must(json_array());
    int failed = json_object_set_new(spec, "source", relative_path(folder, request->source_path));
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

/* NAME, or NAME(a,b). */
static bool is_macro_head(const char *head)
{
    const char *at = head;
    while (clr_is_word_char(*at))
        at++;
    if (at == head || clr_is_digit(*head) || *at != '(')
        return clr_is_identifier(head);
    while (clr_is_word_char(*++at) || *at == ',')
        ;
    return strcmp(at, ")") == 0;
}

/* As with a compiler's -D, a name alone is defined as 1. */
static clrec_status read_defines(const json_t *defines, json_t *macros, clrec_error *error)
{
    for (size_t i = 0; i < json_array_size(defines); i++) {
        const char *given = json_string_value(json_array_get(defines, i));
        size_t length = strcspn(given, "=");
        char *name = clr_must(strndup(given, length));
        bool valid = is_macro_head(name) && !strpbrk(given, "\r\n") &&
                     json_object_set_new(
                         macros, name, json_string(given[length] ? given + length + 1 : "1")) == 0;
        free(name);
        if (!valid)
            return clr_fail(error, CLREC_BAD_INPUT, "--define takes NAME=VALUE, not \"%.80s\"",
                            given);
    }
    return CLREC_OK;
}

/* A computed #include may use the user's macros, and then tests their tags (macro_expansion.h). */
static clrec_status read_source(const clr_new_spec *request, json_t *macros, clr_text *source,
                                clrec_error *error)
{
    json_t *spec = clr_must(json_pack("{s[]}", "options")), *tagged = clr_must(json_object());
    const char *name;
    json_t *value;
    json_object_foreach (macros, name, value)
        json_array_append_new(json_object_get(spec, "options"),
                              json_sprintf("-D%s=%s", name, json_string_value(value)));
    clr_includes includes = {
        .source_root = &(clr_source_root){.spec_path = "", .shipped = clr_shipped_headers},
        .folders = request->include_dirs,
        .predefined = "",
        .spec = spec,
        .tagged = tagged};
    clr_text text = {0};
    clrec_status status = clr_includes_inline(&includes, request->source_path, &text, error);
    json_object_foreach (macros, name, value) {
        char *definition = clr_must(clr_format(" %s", json_string_value(value)));
        if (json_object_get(tagged, name))
            clr_text_printf(source, "#define " CLR_TAG_PREFIX "%s %lld\n", name,
                            clr_macro_tag(definition));
        free(definition);
    }
    clr_text_add(source, clr_text_string(&text));
    clr_text_free(&text);
    json_decref(tagged);
    json_decref(spec);
    return status;
}

clrec_status clr_new_spec_draft(const clr_new_spec *request, clr_text *text, clr_text *notes,
                                clrec_error *error)
{
    const char *path = request->source_path;
    if (access(path, F_OK) != 0)
        return clr_fail(error, CLREC_BAD_INPUT, "%s does not exist%s", path,
                        clr_template_file(path, ".json") ? "; for the template, use --from" : "");
    clr_text source = {0};
    json_t *spec = clr_must(json_pack("{s:i}", "format", CLR_SPEC_FORMAT));
    json_t *macros = clr_must(json_object());
    clrec_status status = read_defines(request->defines, macros, error);
    if (status == CLREC_OK)
        status = read_source(request, macros, &source, error);
    if (status == CLREC_OK)
        status = set_paths(request, spec, error);
    json_object_set(spec, "kernel", request->kernel);
    if (status == CLREC_OK)
        status =
            clr_draft_spec(clr_text_string(&source), macros, request->device, spec, notes, error);
    if (status == CLREC_OK)
        format_spec(spec, text);
    json_decref(macros);
    json_decref(spec);
    clr_text_free(&source);
    return text->failed ? clr_fail_memory(error) : status;
}

clrec_status clr_new_spec_save(const char *path, const clr_text *text, bool force,
                               clrec_error *error)
{
    if (!force)
        CLR_TRY(check_free(path, text->data, text->size, error));
    return clr_file_publish(path, text->data, text->size, error);
}
