#include "layer/intercept/resolved_source.h"

#include "records/base/json.h"
#include "records/device/driver_flags.h"
#include "records/op/launch.h"
#include "records/op/reader.h"
#include "records/op/source.h"
#include "support/source/directive.h"
#include "support/source/gather_sources.h"

#include <stdlib.h>
#include <string.h>

/* The source's name. Its folder does not exist, since a driver looks for no header beside it. */
#define SOURCE_NAME "<program>/source.cl"

void clr_resolved_source_clear(clr_resolved_source *resolved)
{
    free(resolved->source);
    free(resolved->options);
    *resolved = (clr_resolved_source){0};
}

bool clr_resolved_source_copy(const clr_resolved_source *from, clr_resolved_source *to)
{
    *to = (clr_resolved_source){strdup(from->source), strdup(from->options), from->build_key};
    if (!to->source || !to->options)
        clr_resolved_source_clear(to);
    return to->source != NULL;
}

/* Why the inlined source may still bring in a file, or NULL. `line` is a buffer. */
static const char *find_unfollowed(const char *source, clr_text *line)
{
    /* These two trigraphs move the ends of lines and literals, and so could hide a directive. */
    if (strstr(source, "?\?/") || strstr(source, "?\?'"))
        return "a trigraph may hide an #include";
    for (const char *at = source; *at;) {
        at = clr_source_line(at, line);
        const char *text = clr_text_string(line);
        if (strstr(text, "include_next") || strstr(text, "__has_include"))
            return "#include_next or __has_include names a file that cannot be followed";
        if (clr_directive(text, "embed") || strstr(text, "__has_embed") ||
            strstr(text, "include_alias"))
            return "#embed or include_alias names a file that cannot be followed";
    }
    return NULL;
}

/* A file that reaches the compiler without being in the key could change unnoticed. */
static clrec_status check_complete(const char *source, const json_t *options, clrec_error *error)
{
    size_t index;
    json_t *option;
    json_array_foreach (options, index, option)
        if (clr_options_name_files(json_string_value(option), true))
            return clr_fail(error, CLREC_BAD_INPUT,
                            "the option %s names files that cannot be followed; use -I",
                            json_string_value(option));
    const char *flag = clr_driver_flag_naming_files(true);
    if (flag)
        return clr_fail(error, CLREC_BAD_INPUT, "%s names files that cannot be followed", flag);
    clr_text line = {0};
    const char *why = find_unfollowed(source, &line);
    bool failed = line.failed;
    clr_text_free(&line);
    if (failed)
        return clr_fail_memory(error);
    return why ? clr_fail(error, CLREC_BAD_INPUT, "%s", why) : CLREC_OK;
}

static clrec_status take_unit(const json_t *spec, clr_resolved_source *resolved, clrec_error *error)
{
    const char *source = clr_json_string(json_object_get(spec, "source"), "text", "\n");
    const json_t *words = json_object_get(spec, "options");
    CLR_TRY(check_complete(source, words, error));
    clr_text options = {0};
    for (size_t i = 0; i < json_array_size(words); i++)
        clr_text_printf(&options, "%s%s", i ? " " : "",
                        json_string_value(json_array_get(words, i)));
    resolved->options = clr_text_take(&options);
    if (!resolved->options)
        return clr_fail_memory(error);
    clr_digest unit_key =
        clr_pipeline_key(&(clr_pipeline){.source = source, .options = resolved->options});
    resolved->build_key = clr_build_key(&unit_key, "");
    /* Without its first #line mark, which loading the captured spec puts back. */
    resolved->source = strdup(strchr(source, '\n') + 1);
    return resolved->source ? CLREC_OK : clr_fail_memory(error);
}

static clrec_status gather(const char *source, const char *options, const json_t *headers,
                           bool working_folder_first, clr_resolved_source *resolved,
                           clrec_error *error)
{
    const clr_source_root source_root = {
        .spec_path = "", .memory_name = SOURCE_NAME, .memory_text = source, .headers = headers};
    json_error_t cause = {0};
    json_t *spec = json_pack_ex(&cause, 0, working_folder_first ? "{ss ss s[s]}" : "{ss ss}",
                                "source", SOURCE_NAME, "options", options, "include_dirs", ".");
    if (!spec && json_error_code(&cause) == json_error_invalid_utf8)
        return clr_fail(error, CLREC_BAD_INPUT, "the build options are not UTF-8");
    if (!spec)
        return clr_fail_memory(error);
    clrec_status status = clr_gather_sources(&source_root, spec, error);
    if (status == CLREC_OK)
        status = take_unit(spec, resolved, error);
    json_decref(spec);
    return status;
}

/* Drivers differ in whether the working folder comes before the -I folders or after them. */
static clrec_status check_unambiguous(const char *source, const char *options,
                                      const json_t *headers, const clr_resolved_source *resolved,
                                      clrec_error *error)
{
    /* An inlined header leaves #line marks, however its directive was spelled. */
    if (!strstr(options, "-I") ||
        !(strstr(source, "include") || strstr(resolved->source, "#line ")))
        return CLREC_OK;
    clr_resolved_source other = {0};
    clrec_status status = gather(source, options, headers, true, &other, error);
    if (status == CLREC_OK && !clr_digest_equal(&resolved->build_key, &other.build_key))
        status = clr_fail(error, CLREC_BAD_INPUT,
                          "a header is in both the working folder and an -I folder, and drivers "
                          "differ in which they take; remove one");
    clr_resolved_source_clear(&other);
    return status;
}

clrec_status clr_resolved_source_make(const char *source, const char *options,
                                      const json_t *headers, clr_resolved_source *resolved,
                                      clrec_error *error)
{
    clrec_status status = gather(source, options, headers, false, resolved, error);
    if (status == CLREC_OK)
        status = check_unambiguous(source, options, headers, resolved, error);
    if (status != CLREC_OK)
        clr_resolved_source_clear(resolved);
    return status;
}
