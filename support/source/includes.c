#include "support/source/includes.h"

#include "records/base/json.h"
#include "records/op/source.h"
#include "support/source/directive.h"
#include "support/source/header_files.h"
#include "support/source/macro_expansion.h"
#include "support/source/spec_macros.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 200, MAX_BRANCH_DEPTH = 1024 };

/* The whole source, or one arm of an #if. */
typedef struct branch {
    size_t id;      /* a guard that is known to hold has the id of the branch round it */
    bool has_marks; /* a #line in a branch that is skipped is skipped too */
} branch;

/* A failed allocation sets `out->failed`, which ends the work at the end of the current line. */
typedef struct inliner {
    const clr_includes *includes;
    clr_text *out;
    clrec_error *error;
    clr_header *headers;
    json_t *macros;       /* every definition so far */
    bool has_spec_macros; /* `macros` has the spec's too, which few sources need */
    json_t *tagged;       /* the names that computed includes depend on */
    size_t nesting, last_id, depth;
    branch branches[MAX_BRANCH_DEPTH];
} inliner;

/* A place in the file being inlined. */
typedef struct cursor {
    const char *name;
    size_t line, next_line;
    bool is_import; /* the line is an #import, which gives its file a #pragma once */
} cursor;

static void append_quoted(clr_text *out, const char *name)
{
    clr_text clean = {0};
    clr_text_append_utf8(&clean, name, strlen(name));
    for (size_t i = 0; i < clean.size; i++)
        if (clean.data[i] == '"' || clean.data[i] == '\\' || (unsigned char)clean.data[i] < ' ')
            clean.data[i] = clean.data[i] == '\\' ? '/' : '_';
    clr_text_printf(out, "\"%s\"", clr_text_string(&clean));
    out->failed |= clean.failed;
    clr_text_free(&clean);
}

static void mark_line(inliner *in, const char *name, size_t line)
{
    clr_text_printf(in->out, "#line %zu ", line);
    append_quoted(in->out, name);
    clr_text_add(in->out, "\n");
    in->branches[in->depth].has_marks = true;
}

static bool branch_is_open(const inliner *in, size_t id)
{
    for (size_t d = 0; d <= in->depth; d++)
        if (in->branches[d].id == id)
            return true;
    return false;
}

/* Fails at once if the line is always compiled. Under a condition, writes an #error instead. */
static clrec_status fail_include(inliner *in, const cursor *at, const char *target, const char *why)
{
    if (in->branches[in->depth].id == in->branches[0].id)
        return clr_fail(in->error, CLREC_BAD_INPUT, "%s:%zu: cannot include \"%s\": %s", at->name,
                        at->line, target, why);
    clr_text_add(in->out, "#error cannot include ");
    append_quoted(in->out, target);
    clr_text_printf(in->out, ": %s\n", why);
    return CLREC_OK;
}

static clrec_status inline_file(inliner *in, clr_header *file, const char *name);

static clrec_status include_found(inliner *in, const cursor *at, const char *name)
{
    clr_header *file;
    CLR_TRY(clr_header_load(in->includes, &in->headers, name, &file, in->error));
    file->once |= at->is_import;
    bool guarded = file->once || (file->guard && !file->undefined);
    if (guarded && (file->open || branch_is_open(in, file->in_branch)))
        return CLREC_OK;
    /* One nested copy is allowed, since a guard that was not recognised may empty it. */
    if (file->open > 1)
        return fail_include(in, at, name, "it includes itself; give it a guard or #pragma once");
    if (in->nesting == MAX_NESTING)
        return clr_fail(in->error, CLREC_BAD_INPUT,
                        "%s:%zu: includes are nested deeper than the limit of %d", at->name,
                        at->line, MAX_NESTING);
    return inline_file(in, file, name);
}

static clrec_status include_named(inliner *in, const cursor *at, const char *operand)
{
    bool quoted = *operand == '"';
    char *target = clr_include_target(operand);
    if (!target)
        return clr_fail_memory(in->error);
    char *name = clr_header_search(in->includes, at->name, target, quoted, &in->out->failed);
    clrec_status status = CLREC_OK;
    if (name)
        status = include_found(in, at, name);
    else if (quoted)
        status = fail_include(in, at, target, "no such file; add its folder to include_dirs");
    else /* The driver may have it. */
        clr_text_printf(in->out, "#include <%s>\n", target);
    free(name);
    free(target);
    return status;
}

static bool exists(const inliner *in, const cursor *at, const char *operand)
{
    char *target = clr_include_target(operand);
    in->out->failed |= !target;
    char *name = target ? clr_header_search(in->includes, at->name, target, *operand == '"',
                                            &in->out->failed)
                        : NULL;
    bool found = name;
    free(name);
    free(target);
    return found;
}

/*
 * Copies an #if line, and evaluates __has_include in it: the compiler will not have the folders.
 */
static void copy_condition(inliner *in, const cursor *at, const char *line)
{
    for (const char *word = line, *rest; clr_source_token(&word); word = rest) {
        rest = word;
        bool asks = clr_take_token(&rest, "__has_include") && clr_take_token(&rest, "(") &&
                    clr_source_token(&rest);
        const char *operand = rest;
        rest = asks && clr_include_name_end(operand) ? clr_include_name_end(operand) + 1 : NULL;
        bool found = rest && exists(in, at, operand);
        /* The driver may have a <file>. */
        if (clr_take_token(&rest, ")") && (found || *operand == '"')) {
            clr_text_printf(in->out, "%.*s %d ", (int)(word - line), line, found);
            line = rest;
        } else {
            size_t length = clr_source_token(&word);
            rest = word + length;
        }
    }
    clr_text_add(in->out, line);
    for (size_t number = at->line; number < at->next_line; number++)
        clr_text_add(in->out, "\n");
}

/* Follows #if, #else and #endif. `guard_holds` says that an #if here is known to hold. */
static clrec_status track_branches(inliner *in, const cursor *at, const char *line,
                                   bool guard_holds)
{
    branch *top = &in->branches[in->depth];
    bool closes = clr_directive(line, "endif");
    if (clr_opens_branch(line)) {
        if (in->depth + 1 == MAX_BRANCH_DEPTH)
            return clr_fail(in->error, CLREC_BAD_INPUT,
                            "%s:%zu: conditions are nested deeper than the limit of %d", at->name,
                            at->line, MAX_BRANCH_DEPTH);
        in->branches[++in->depth] = (branch){.id = guard_holds ? top->id : ++in->last_id};
    } else if (in->depth && (closes || clr_switches_branch(line))) {
        top->id = ++in->last_id;
        in->depth -= closes;
        if (top->has_marks)
            mark_line(in, at->name, at->next_line);
    }
    const char *undefined = clr_directive(line, "undef");
    for (clr_header *file = in->headers; undefined && file; file = file->next)
        file->undefined |= file->guard && clr_take_token(&undefined, file->guard);
    return CLREC_OK;
}

static clrec_status add_branch(inliner *in, const cursor *at, const char *line, const char *rest)
{
    clr_text_printf(in->out, "%s%s\n", line, rest);
    CLR_TRY(track_branches(in, at, line, false));
    mark_line(in, at->name, at->line);
    return CLREC_OK;
}

/* Inlines a computed include, as one #if branch for each file that it can name. */
static clrec_status include_expansions(inliner *in, const cursor *at, const char *operand,
                                       const json_t *expansions)
{
    static const char *const unknown = "its macros name no file; write the names out in a #define, "
                                       "in params or defines, or after -D";
    const char *first = NULL;
    bool any_exists = false;
    for (size_t i = 0; i < json_array_size(expansions); i++) {
        const char *text = clr_json_string(json_array_get(expansions, i), "text", "");
        first = first || !clr_include_name_end(text) ? first : text;
        any_exists =
            any_exists || (clr_include_name_end(text) && (*text == '<' || exists(in, at, text)));
    }
    if (!any_exists)
        return first ? include_named(in, at, first) : fail_include(in, at, operand, unknown);
    const char *opener = "#if ";
    for (size_t i = 0; i < json_array_size(expansions); i++) {
        const char *text = clr_json_string(json_array_get(expansions, i), "text", "");
        if (!clr_include_name_end(text))
            continue;
        CLR_TRY(
            add_branch(in, at, opener, clr_json_string(json_array_get(expansions, i), "if", "")));
        CLR_TRY(include_named(in, at, text));
        opener = "#elif ";
    }
    CLR_TRY(add_branch(in, at, "#else", ""));
    CLR_TRY(fail_include(in, at, operand, unknown));
    return add_branch(in, at, "#endif", "");
}

/*
 * Under the layer the driver compiles the application's original text, and may define macros that
 * name other files than those found here. So the application's own options must define the macro,
 * and the first expansion, which takes their definitions, must name a file that exists.
 */
static bool is_settled(inliner *in, const cursor *at, const char *operand, const json_t *expansions)
{
    size_t length = clr_source_token(&operand);
    const char *first = clr_json_string(json_array_get(expansions, 0), "text", "");
    return clr_spec_options_define(in->includes->spec, operand, length) &&
           clr_include_name_end(first) && exists(in, at, first);
}

static clrec_status include(inliner *in, const cursor *at, const char *operand)
{
    clr_source_token(&operand);
    if (clr_include_name_end(operand))
        return include_named(in, at, operand);
    json_t *expansions;
    if (!(in->has_spec_macros || clr_spec_macros_list(in->includes->spec, in->macros)) ||
        !clr_macros_expand(in->macros, operand, in->tagged, &expansions))
        return clr_fail_memory(in->error);
    in->has_spec_macros = true;
    if (in->includes->source_root->memory_text && !is_settled(in, at, operand, expansions)) {
        json_decref(expansions);
        return clr_fail(in->error, CLREC_BAD_INPUT,
                        "an #include names its file through a macro, which cannot be followed");
    }
    clrec_status status =
        expansions
            ? include_expansions(in, at, operand, expansions)
            : fail_include(in, at, operand, "its macros expand too far, or in too many ways");
    json_decref(expansions);
    return status;
}

static void track_definitions(inliner *in, const cursor *at, const char *line)
{
    const char *rest = clr_directive(line, "define");
    if (!rest)
        return;
    size_t length = clr_source_token(&rest);
    char *name = clr_format("%.*s", (int)length, rest);
    if (!name || !clr_macros_add(in->macros, name, rest + length)) {
        in->out->failed = true;
    } else if (json_object_get(in->tagged, name)) {
        clr_text_printf(in->out,
                        "\n#undef " CLR_TAG_PREFIX "%s\n#define " CLR_TAG_PREFIX "%s %lld\n", name,
                        name, clr_macro_tag(rest + length));
        mark_line(in, at->name, at->next_line);
    }
    free(name);
}

static clrec_status inline_lines(inliner *in, const clr_header *file, const char *name,
                                 clr_text *buffer)
{
    /* Nothing before the file names its guard, so the guard holds. */
    bool guard_holds = file->guard && !strstr(clr_text_string(in->out), file->guard) &&
                       !strstr(in->includes->predefined, file->guard);
    cursor at = {name, 1, 1, false};
    mark_line(in, name, 1);
    for (const char *start = clr_text_string(&file->text), *end; *start; start = end) {
        end = clr_source_line(start, buffer);
        at.line = at.next_line;
        for (const char *byte = start; byte < end; byte++)
            at.next_line += *byte == '\n';
        const char *line = clr_text_string(buffer);
        const char *imported = clr_directive(line, "import");
        const char *operand = imported ? imported : clr_directive(line, "include");
        at.is_import = imported != NULL;
        if (operand)
            CLR_TRY(include(in, &at, operand));
        if (operand || clr_is_pragma_once(line)) {
            mark_line(in, name, at.next_line);
        } else {
            if ((clr_directive(line, "if") || clr_directive(line, "elif")) &&
                strstr(line, "__has_include"))
                copy_condition(in, &at, line);
            else
                clr_text_append(in->out, start, (size_t)(end - start));
            track_definitions(in, &at, line);
            CLR_TRY(track_branches(in, &at, line, guard_holds));
            guard_holds = guard_holds && !clr_opens_branch(line);
        }
        if (in->out->failed || buffer->failed)
            return clr_fail_memory(in->error);
        if (in->out->size > CLR_MAX_SOURCE_BYTES)
            return clr_fail(in->error, CLREC_BAD_INPUT,
                            "%s:%zu: with its includes, the source passes the limit of %d bytes",
                            name, at.line, CLR_MAX_SOURCE_BYTES);
    }
    /* A backslash on the last line must not splice the line that follows the file. */
    if (file->text.size > 1 && file->text.data[file->text.size - 2] == '\\')
        clr_text_add(in->out, "\n");
    return CLREC_OK;
}

static clrec_status inline_file(inliner *in, clr_header *file, const char *name)
{
    bool needs_guard = file->once && in->nesting;
    if (needs_guard)
        clr_text_printf(in->out, "#ifndef CLR_ONCE_%zu\n#define CLR_ONCE_%zu\n", file->number,
                        file->number);
    file->in_branch = in->branches[in->depth].id;
    file->undefined = false;
    file->open++;
    in->nesting++;
    clr_text buffer = {0};
    clrec_status status = inline_lines(in, file, name, &buffer);
    in->out->failed |= buffer.failed;
    clr_text_free(&buffer);
    in->nesting--;
    file->open--;
    if (needs_guard)
        clr_text_add(in->out, "#endif\n");
    return status;
}

static clrec_status inline_all(const clr_includes *includes, const char *name, json_t *tagged,
                               clr_text *out, clrec_error *error)
{
    inliner in = {.includes = includes,
                  .out = out,
                  .error = error,
                  .last_id = 1,
                  .branches = {{.id = 1}},
                  .tagged = tagged,
                  .macros = json_object()};
    char *plain = clr_path_join("", 0, name);
    clr_header *file;
    clrec_status status = plain && in.macros
                              ? clr_header_load(includes, &in.headers, plain, &file, error)
                              : clr_fail_memory(error);
    if (status == CLREC_OK)
        status = inline_file(&in, file, plain);
    free(plain);
    json_decref(in.macros);
    clr_headers_free(in.headers);
    return out->failed ? clr_fail_memory(error) : status;
}

clrec_status clr_includes_inline(const clr_includes *includes, const char *name, clr_text *out,
                                 clrec_error *error)
{
    json_t *tagged = json_object();
    if (!tagged)
        return clr_fail_memory(error);
    clrec_status status = inline_all(includes, name, tagged, out, error);
    /* The first pass found which macros need tags. A second one writes the tags. */
    if (status == CLREC_OK && json_object_size(tagged)) {
        clr_text_free(out);
        status = inline_all(includes, name, tagged, out, error);
        if (includes->tagged && json_object_update(includes->tagged, tagged) != 0)
            status = clr_fail_memory(error);
    }
    json_decref(tagged);
    return status;
}
