#include "support/source/includes.h"

#include "records/base/json.h"
#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/source/macro_expansion.h"
#include "support/source/spec_macros.h"
#include "support/text/decode.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SOURCE_BYTES = 32 << 20, MAX_NESTING = 200, MAX_BRANCH_DEPTH = 1024 };

typedef struct header {
    char *identity;
    clr_text text;
    char *guard;      /* the macro of an #ifndef round the whole file, or NULL */
    bool once;        /* has #pragma once */
    bool undefined;   /* its guard has been seen in an #undef */
    size_t number;    /* names the guard that stands in for #pragma once */
    unsigned open;    /* how many copies are being inlined now */
    size_t in_branch; /* the branch that holds its latest copy, or 0 */
    struct header *next;
} header;

/* The whole source, or one arm of an #if. */
typedef struct branch {
    size_t id;      /* a guard that is sure to hold has the id of the branch round it */
    bool has_marks; /* a #line in a branch that is skipped is skipped too */
} branch;

typedef struct inliner {
    const clr_includes *includes;
    clr_text *out;
    clrec_error *error;
    header *headers;
    json_t *macros;  /* every definition so far */
    bool knows_spec; /* `macros` has the spec's too, which few sources need */
    json_t *tagged;  /* the names that computed includes depend on */
    size_t nesting, last_id, depth;
    branch branches[MAX_BRANCH_DEPTH];
} inliner;

/* A place in the file being inlined. */
typedef struct cursor {
    const char *name;
    size_t line, next_line;
} cursor;

/* If the logical line is the directive `name`, returns what follows that. */
static const char *directive(const char *line, const char *name)
{
    if (!clr_source_token(&line) || *line++ != '#')
        return NULL;
    size_t length = clr_source_token(&line);
    return clr_source_token_is(line, length, name) ? line + length : NULL;
}

static bool take(const char **at, const char *word)
{
    size_t length = *at ? clr_source_token(at) : 0;
    bool found = length && clr_source_token_is(*at, length, word);
    if (found)
        *at += length;
    return found;
}

static bool is_pragma_once(const char *line)
{
    const char *rest = directive(line, "pragma");
    return take(&rest, "once");
}

static bool opens_branch(const char *line)
{
    return directive(line, "if") || directive(line, "ifdef") || directive(line, "ifndef");
}

static bool switches_branch(const char *line)
{
    return directive(line, "else") || directive(line, "elif");
}

/* X, if the line is `#ifndef X` or `#if !defined(X)`. */
static char *tested_macro(const char *line)
{
    const char *at = directive(line, "ifndef");
    if (!at) {
        at = directive(line, "if");
        if (!take(&at, "!") || !take(&at, "defined"))
            return NULL;
        take(&at, "(");
    }
    size_t length = clr_source_token(&at);
    const char *rest = at + length;
    take(&rest, ")");
    return length && !clr_source_token(&rest) ? clr_must(strndup(at, length)) : NULL;
}

static void find_guard(header *file)
{
    clr_text buffer = {0};
    size_t seen = 0, depth = 0;
    bool whole = true;
    for (const char *at = clr_text_string(&file->text); *at;) {
        at = clr_source_line(at, &buffer);
        const char *line = clr_text_string(&buffer);
        file->once |= is_pragma_once(line);
        if (!clr_source_token(&line) || is_pragma_once(line))
            continue;
        const char *defined = directive(line, "define");
        if (++seen == 1)
            file->guard = tested_macro(line);
        else if (!depth || (depth == 1 && switches_branch(line)))
            whole = false;
        else if (seen == 2)
            whole = file->guard && take(&defined, file->guard);
        depth += opens_branch(line);
        depth -= depth && directive(line, "endif");
    }
    clr_text_free(&buffer);
    if (!whole) {
        free(file->guard);
        file->guard = NULL;
    }
}

static clrec_status load(inliner *in, const char *name, header **found)
{
    char *identity = clr_source_root_identify(in->includes->source_root, name, false);
    for (*found = in->headers; identity && *found; *found = (*found)->next) {
        if (strcmp((*found)->identity, identity) == 0) {
            free(identity);
            return CLREC_OK;
        }
    }
    header *file = *found = clr_alloc(1, sizeof *file);
    *file = (header){.identity = identity ? identity : clr_must(strdup("")),
                     .number = in->headers ? in->headers->number + 1 : 0,
                     .next = in->headers};
    in->headers = file;
    CLR_TRY(clr_source_root_read(in->includes->source_root, name, MAX_SOURCE_BYTES, &file->text,
                                 in->error));
    CLR_TRY(clr_decode_text(name, &file->text, in->error));
    find_guard(file);
    return CLREC_OK;
}

static void append_quoted(clr_text *out, const char *name)
{
    clr_text clean = {0};
    clr_text_append_utf8(&clean, name, strlen(name));
    for (size_t i = 0; i < clean.size; i++)
        if (clean.data[i] == '"' || clean.data[i] == '\\' || (unsigned char)clean.data[i] < ' ')
            clean.data[i] = clean.data[i] == '\\' ? '/' : '_';
    clr_text_printf(out, "\"%s\"", clr_text_string(&clean));
    clr_text_free(&clean);
}

static void mark(inliner *in, const char *name, size_t line)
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

/* An error now, unless a condition may skip the line: then only the compiler can tell. */
static clrec_status refuse(inliner *in, const cursor *at, const char *target, const char *why)
{
    if (in->branches[in->depth].id == in->branches[0].id)
        return clr_fail(in->error, CLREC_BAD_INPUT, "%s:%zu: cannot include \"%s\": %s", at->name,
                        at->line, target, why);
    clr_text_add(in->out, "#error cannot include ");
    append_quoted(in->out, target);
    clr_text_printf(in->out, ": %s\n", why);
    return CLREC_OK;
}

/* Quotes look beside the including file first. Both kinds end at the spec's folder. */
static char *search(const inliner *in, const cursor *at, const char *target, bool quoted)
{
    const json_t *folders = in->includes->folders;
    for (size_t i = !quoted; i < json_array_size(folders) + 2; i++) {
        const char *folder = i ? json_string_value(json_array_get(folders, i - 1)) : at->name;
        folder = folder ? folder : "";
        char *name =
            clr_path_join(folder, i ? strlen(folder) : clr_path_folder_length(folder), target);
        char *identity = clr_source_root_identify(in->includes->source_root, name, false);
        bool found = identity;
        free(identity);
        if (found)
            return name;
        free(name);
    }
    return NULL;
}

static clrec_status inline_file(inliner *in, header *file, const char *name);

static clrec_status include_found(inliner *in, const cursor *at, const char *name)
{
    header *file;
    CLR_TRY(load(in, name, &file));
    bool guarded = file->once || (file->guard && !file->undefined);
    if (guarded && (file->open || branch_is_open(in, file->in_branch)))
        return CLREC_OK;
    /* A guard of a form that was not recognised still empties the second copy. */
    if (file->open > 1)
        return refuse(in, at, name, "it includes itself; give it a guard or #pragma once");
    if (in->nesting == MAX_NESTING)
        return clr_fail(in->error, CLREC_BAD_INPUT,
                        "%s:%zu: includes are nested deeper than the limit of %d", at->name,
                        at->line, MAX_NESTING);
    return inline_file(in, file, name);
}

/* The quote or angle bracket that ends a file's name at the start of `text`, or NULL. */
static const char *name_end(const char *text)
{
    return *text == '"' || *text == '<' ? strchr(text + 1, *text == '"' ? '"' : '>') : NULL;
}

/* The name itself, which the caller frees. */
static char *target_of(const char *operand)
{
    char *target = clr_must(strndup(operand + 1, (size_t)(name_end(operand) - operand - 1)));
    for (char *slash = target; (slash = strchr(slash, '\\')) != NULL;)
        *slash = '/';
    return target;
}

static clrec_status include_named(inliner *in, const cursor *at, const char *operand)
{
    bool quoted = *operand == '"';
    char *target = target_of(operand);
    char *name = search(in, at, target, quoted);
    clrec_status status = CLREC_OK;
    if (name)
        status = include_found(in, at, name);
    else if (quoted)
        status = refuse(in, at, target, "no such file; add its folder to include_dirs");
    else /* The driver may have it. */
        clr_text_printf(in->out, "#include <%s>\n", target);
    free(name);
    free(target);
    return status;
}

static bool exists(const inliner *in, const cursor *at, const char *operand)
{
    char *target = target_of(operand);
    char *name = search(in, at, target, *operand == '"');
    bool found = name;
    free(name);
    free(target);
    return found;
}

/* The compiler has none of the folders, so __has_include is answered here. */
static void copy_condition(inliner *in, const cursor *at, const char *line)
{
    for (const char *word = line, *rest; clr_source_token(&word); word = rest) {
        rest = word;
        bool asks = take(&rest, "__has_include") && take(&rest, "(") && clr_source_token(&rest);
        const char *operand = rest;
        rest = asks && name_end(operand) ? name_end(operand) + 1 : NULL;
        bool found = rest && exists(in, at, operand);
        /* The driver may have a <file>. */
        if (take(&rest, ")") && (found || *operand == '"')) {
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

/* Follows #if, #else and #endif. `sure` says that an #if here is known to hold. */
static clrec_status track_branches(inliner *in, const cursor *at, const char *line, bool sure)
{
    branch *top = &in->branches[in->depth];
    bool closes = directive(line, "endif");
    if (opens_branch(line)) {
        if (in->depth + 1 == MAX_BRANCH_DEPTH)
            return clr_fail(in->error, CLREC_BAD_INPUT,
                            "%s:%zu: conditions are nested deeper than the limit of %d", at->name,
                            at->line, MAX_BRANCH_DEPTH);
        in->branches[++in->depth] = (branch){.id = sure ? top->id : ++in->last_id};
    } else if (in->depth && (closes || switches_branch(line))) {
        top->id = ++in->last_id;
        in->depth -= closes;
        if (top->has_marks)
            mark(in, at->name, at->next_line);
    }
    const char *undefined = directive(line, "undef");
    for (header *file = in->headers; undefined && file; file = file->next)
        file->undefined |= file->guard && take(&undefined, file->guard);
    return CLREC_OK;
}

static clrec_status add_branch(inliner *in, const cursor *at, const char *line, const char *rest)
{
    clr_text_printf(in->out, "%s%s\n", line, rest);
    CLR_TRY(track_branches(in, at, line, false));
    mark(in, at->name, at->line);
    return CLREC_OK;
}

/* One branch for each file that the line can name. */
static clrec_status include_ways(inliner *in, const cursor *at, const char *operand,
                                 const json_t *ways)
{
    static const char *const unknown = "its macros name no file; write the names out in a #define, "
                                       "in params or defines, or after -D";
    const char *first = NULL;
    bool any_exists = false;
    for (size_t i = 0; i < json_array_size(ways); i++) {
        const char *text = clr_json_string(json_array_get(ways, i), "text", "");
        first = first || !name_end(text) ? first : text;
        any_exists = any_exists || (name_end(text) && (*text == '<' || exists(in, at, text)));
    }
    if (!any_exists)
        return first ? include_named(in, at, first) : refuse(in, at, operand, unknown);
    const char *opener = "#if ";
    for (size_t i = 0; i < json_array_size(ways); i++) {
        const char *text = clr_json_string(json_array_get(ways, i), "text", "");
        if (!name_end(text))
            continue;
        CLR_TRY(add_branch(in, at, opener, clr_json_string(json_array_get(ways, i), "if", "")));
        CLR_TRY(include_named(in, at, text));
        opener = "#elif ";
    }
    CLR_TRY(add_branch(in, at, "#else", ""));
    CLR_TRY(refuse(in, at, operand, unknown));
    return add_branch(in, at, "#endif", "");
}

static clrec_status include(inliner *in, const cursor *at, const char *operand)
{
    clr_source_token(&operand);
    if (name_end(operand))
        return include_named(in, at, operand);
    /* The driver compiles a program's own text, and may know macros that name yet other files. */
    if (in->includes->source_root->given_text)
        return clr_fail(in->error, CLREC_BAD_INPUT,
                        "an #include names its file through a macro, which cannot be followed");
    if (!in->knows_spec)
        clr_given_list(in->includes->spec, in->macros);
    in->knows_spec = true;
    json_t *ways = clr_macros_expand(in->macros, operand, in->tagged);
    clrec_status status =
        ways ? include_ways(in, at, operand, ways)
             : refuse(in, at, operand, "its macros expand too far, or in too many ways");
    json_decref(ways);
    return status;
}

static void track_definitions(inliner *in, const cursor *at, const char *line)
{
    const char *rest = directive(line, "define");
    if (!rest)
        return;
    size_t length = clr_source_token(&rest);
    char *name = clr_must(strndup(rest, length));
    clr_macros_note(in->macros, name, rest + length);
    if (json_object_get(in->tagged, name)) {
        clr_text_printf(in->out,
                        "\n#undef " CLR_TAG_PREFIX "%s\n#define " CLR_TAG_PREFIX "%s %lld\n", name,
                        name, clr_macro_tag(rest + length));
        mark(in, at->name, at->next_line);
    }
    free(name);
}

static clrec_status inline_lines(inliner *in, const header *file, const char *name,
                                 clr_text *buffer)
{
    /* Nothing before the file names its guard, so the guard holds. */
    bool sure = file->guard && !strstr(clr_text_string(in->out), file->guard) &&
                !strstr(in->includes->predefined, file->guard);
    cursor at = {name, 1, 1};
    mark(in, name, 1);
    for (const char *start = clr_text_string(&file->text), *end; *start; start = end) {
        end = clr_source_line(start, buffer);
        at.line = at.next_line;
        for (const char *byte = start; byte < end; byte++)
            at.next_line += *byte == '\n';
        const char *line = clr_text_string(buffer);
        const char *operand = directive(line, "include");
        if (operand)
            CLR_TRY(include(in, &at, operand));
        if (operand || is_pragma_once(line)) {
            mark(in, name, at.next_line);
        } else {
            if ((directive(line, "if") || directive(line, "elif")) && strstr(line, "__has_include"))
                copy_condition(in, &at, line);
            else
                clr_text_append(in->out, start, (size_t)(end - start));
            track_definitions(in, &at, line);
            CLR_TRY(track_branches(in, &at, line, sure));
            sure = sure && !opens_branch(line);
        }
        if (in->out->size > MAX_SOURCE_BYTES)
            return clr_fail(in->error, CLREC_BAD_INPUT,
                            "%s:%zu: with its includes, the source passes the limit of %d bytes",
                            name, at.line, MAX_SOURCE_BYTES);
    }
    /* A backslash on the last line must not splice the line that follows the file. */
    if (file->text.size > 1 && file->text.data[file->text.size - 2] == '\\')
        clr_text_add(in->out, "\n");
    return CLREC_OK;
}

static clrec_status inline_file(inliner *in, header *file, const char *name)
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
                  .macros = clr_must(json_object())};
    char *plain = clr_path_join("", 0, name);
    header *file;
    clrec_status status = load(&in, plain, &file);
    if (status == CLREC_OK)
        status = inline_file(&in, file, plain);
    free(plain);
    json_decref(in.macros);
    while ((file = in.headers) != NULL) {
        in.headers = file->next;
        free(file->identity);
        free(file->guard);
        clr_text_free(&file->text);
        free(file);
    }
    return status == CLREC_OK && out->failed ? clr_fail_memory(error) : status;
}

clrec_status clr_includes_inline(const clr_includes *includes, const char *name, clr_text *out,
                                 clrec_error *error)
{
    json_t *tagged = clr_must(json_object());
    clrec_status status = inline_all(includes, name, tagged, out, error);
    /* Only now is it known which definitions need their tags. */
    if (status == CLREC_OK && json_object_size(tagged)) {
        clr_text_free(out);
        status = inline_all(includes, name, tagged, out, error);
        json_object_update(includes->tagged, tagged);
    }
    json_decref(tagged);
    return status;
}
