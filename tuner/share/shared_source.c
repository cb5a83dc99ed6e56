/*
 * Declarations are recognised by their punctuation alone. A mistake is harmless: a name that is
 * missed is defined twice, and a type that is taken for a name is unknown, so the build fails.
 */
#include "tuner/share/shared_source.h"

#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/source/macro_replacement.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* What one member declares at file scope, and where the reading of it stands. */
typedef struct survey {
    json_t *names; /* as an object's keys */
    clr_text settings;
    clr_replacer replacer; /* only to make tokens */
    int braces, brackets;
    int enum_braces;     /* the depth inside the braces of an enum, or 0 */
    bool after_enum;     /* the next brace opens one */
    bool in_function;    /* in its body */
    bool in_initialiser; /* of a constant */
    bool has_code;
    bool refused;
} survey;

static bool is_attribute(const clr_pp_token *at)
{
    return clr_pp_token_is(at, "__attribute__") || clr_pp_token_is(at, "__attribute");
}

static const clr_pp_token *skip_attributes(const clr_pp_token *at)
{
    while (at && is_attribute(at)) {
        int depth = 0;
        do {
            at = at->next;
            depth += clr_pp_token_is(at, "(") - clr_pp_token_is(at, ")");
        } while (at && depth > 0);
        at = at ? at->next : NULL;
    }
    return at;
}

static bool is_sign(const clr_pp_token *at, const char *signs)
{
    return at && !at->text[1] && strchr(signs, *at->text);
}

static bool introduces_tag(const clr_pp_token *at)
{
    return clr_pp_token_is(at, "struct") || clr_pp_token_is(at, "union") ||
           clr_pp_token_is(at, "enum");
}

static bool is_declared(const survey *s, const clr_pp_token *before, const clr_pp_token *at)
{
    if (s->in_function || s->brackets || !clr_is_identifier(at->text) || introduces_tag(at))
        return false;
    if (introduces_tag(before))
        return true;
    if (s->enum_braces && s->braces == s->enum_braces)
        return is_sign(before, "{,");
    const clr_pp_token *next = skip_attributes(at->next);
    /* A call with nothing before it is a macro of the driver's. */
    if (is_sign(next, "(") && (!before || is_sign(before, ";}")))
        return false;
    return !s->braces && !s->in_initialiser && is_sign(next, "([=,;") &&
           strncmp(at->text, "__asm", 5) != 0 && !clr_pp_token_is(at, "asm");
}

static void follow_nesting(survey *s, const clr_pp_token *before, const clr_pp_token *at)
{
    s->brackets += is_sign(at, "([") - is_sign(at, ")]");
    if (is_sign(at, "{")) {
        s->in_function |= !s->braces && !s->in_initialiser && is_sign(before, ")");
        s->braces++;
        s->enum_braces = s->after_enum ? s->braces : s->enum_braces;
    } else if (is_sign(at, "}")) {
        s->enum_braces = s->braces == s->enum_braces ? 0 : s->enum_braces;
        s->in_function &= --s->braces > 0;
    } else if (!s->braces && !s->brackets && is_sign(at, "=,;")) {
        s->in_initialiser = is_sign(at, "=");
    }
    s->after_enum = clr_pp_token_is(at, "enum") || clr_pp_token_is(before, "enum");
    s->after_enum &= clr_is_identifier(at->text);
    s->refused |= s->braces < 0 || s->brackets < 0;
}

/* Renaming would change what these mean, and the program would still build. */
static bool depends_on_names(const char *word)
{
    static const char *const words[] = {"__func__",
                                        "__FUNCTION__",
                                        "__PRETTY_FUNCTION__",
                                        "overloadable",
                                        "__overloadable__",
                                        "<%",
                                        "%>",
                                        "<:",
                                        ":>"};
    for (size_t i = 0; i < CLR_COUNT(words); i++)
        if (*word == *words[i] && strcmp(word, words[i]) == 0)
            return true;
    return false;
}

static bool is_standard_pragma(const char *line)
{
    return strncmp(line, "#pragma OPENCL ", strlen("#pragma OPENCL ")) == 0;
}

/* A pragma in a function ends with it. One outside lasts, and so must come before any code. */
static void survey_directive(survey *s, const char *line)
{
    static const char *const local[] = {"#pragma unroll ", "#pragma nounroll ",
                                        "#pragma clang loop ", "#pragma OPENCL FP_CONTRACT "};
    if (!s->has_code && is_standard_pragma(line)) {
        clr_text_add(&s->settings, line);
        return;
    }
    bool allowed = false;
    for (size_t i = 0; i < CLR_COUNT(local); i++)
        allowed |= s->in_function && strncmp(line, local[i], strlen(local[i])) == 0;
    s->refused |= !allowed;
}

static void survey_code(survey *s, const clr_pp_token *tokens)
{
    for (const clr_pp_token *at = tokens; at; at = at->next)
        s->refused |= depends_on_names(at->text);
    const clr_pp_token *before = NULL;
    for (const clr_pp_token *at = skip_attributes(tokens); at; at = skip_attributes(at->next)) {
        if (is_declared(s, before, at))
            json_object_set_new(s->names, at->text, json_true());
        follow_nesting(s, before, at);
        s->has_code = true;
        before = at;
    }
}

/* Whether the declaration that starts here is of a function that is compiled even if inlined. */
static bool exports_helper(const survey *s, const clr_pp_token *at)
{
    static const char *const words[] = {"kernel", "__kernel", "static",     "extern",
                                        "inline", "__inline", "__inline__", "typedef"};
    const clr_pp_token *name = NULL;
    for (at = skip_attributes(at); at && !is_sign(at, "([{=,;"); at = skip_attributes(at->next)) {
        for (size_t i = 0; i < CLR_COUNT(words); i++)
            if (clr_pp_token_is(at, words[i]))
                return false;
        name = at;
    }
    return name && is_sign(at, "(") && json_object_get(s->names, name->text);
}

static void write_renamed(survey *s, const clr_pp_token *tokens, const char *suffix, clr_text *out)
{
    int attribute_depth = -1; /* an attribute's own name stands inside two brackets */
    for (const clr_pp_token *at = tokens, *before = NULL; at; before = at, at = at->next) {
        if (!s->braces && (!before || is_sign(before, ";}")) && exports_helper(s, at))
            clr_text_add(out, "static ");
        s->braces += is_sign(at, "{") - is_sign(at, "}");
        if (attribute_depth >= 0)
            attribute_depth += clr_pp_token_is(at, "(") - clr_pp_token_is(at, ")");
        clr_text_add(out, at->text);
        if (attribute_depth != 2 && json_object_get(s->names, at->text))
            clr_text_add(out, suffix);
        clr_text_add(out, is_sign(at, ";") ? "\n" : " ");
        attribute_depth = is_attribute(at) ? 0 : attribute_depth ? attribute_depth : -1;
    }
}

/* A loop's pragma may name a constant, after the pragma's own name. */
static void write_line(survey *s, const char *line, const char *suffix, clr_text *out)
{
    const char *rest = *line != '#'               ? line
                       : is_standard_pragma(line) ? line + strlen(line)
                                                  : strchr(line + strlen("#pragma "), ' ') + 1;
    clr_text_append(out, line, (size_t)(rest - line));
    write_renamed(s, clr_tokenize(&s->replacer, rest), suffix, out);
    clr_text_add(out, "\n");
}

/* With no suffix it surveys the lines, and with one it writes them. */
static void visit_lines(survey *s, const char *code, const char *suffix, clr_text *out)
{
    char *lines = clr_must(strdup(code)), *rest = NULL;
    for (char *line = lines; (line = strtok_r(line, "\n", &rest)); line = NULL) {
        if (suffix)
            write_line(s, line, suffix, out);
        else if (*line == '#')
            survey_directive(s, line);
        else
            survey_code(s, clr_tokenize(&s->replacer, line));
    }
    s->refused |= s->replacer.stopped;
    clr_arena_free(&s->replacer.arena);
    free(lines);
}

bool clr_shared_source_add(clr_shared_source *source, const char *code, const char *suffix)
{
    survey s = {.names = clr_must(json_object())};
    visit_lines(&s, code, NULL, NULL);
    const char *settings = clr_text_string(&s.settings);
    bool fits =
        !s.refused && !s.braces && !s.brackets && !strstr(code, suffix) &&
        (!source->member_count || strcmp(settings, clr_text_string(&source->settings)) == 0);
    if (fits) {
        if (!source->member_count++)
            clr_text_add(&source->settings, settings);
        visit_lines(&s, code, suffix, &source->text);
        clr_must(clr_text_reserve(&source->text, 0));
    }
    json_decref(s.names);
    clr_text_free(&s.settings);
    return fits;
}

void clr_shared_source_clear(clr_shared_source *source)
{
    clr_text_free(&source->text);
    clr_text_free(&source->settings);
    source->member_count = 0;
}
