#include "tuner/spec/draft/outline.h"

#include "records/base/json.h"
#include "records/op/source.h"
#include "records/op/type.h"
#include "support/base/alloc.h"
#include "support/source/macro_expansion.h"

#include <stdlib.h>
#include <string.h>

static const char type_words[] =
    " void bool size_t ptrdiff_t intptr_t uintptr_t unsigned signed const volatile restrict static"
    " inline extern struct union enum typedef global local constant private generic kernel"
    " read_only write_only read_write sampler_t event_t cl_mem_fence_flags register ";
static const char statement_words[] = " if else for while do switch case default break continue"
                                      " goto return sizeof true false defined asm ";
static const char builtin_macros[] = " MAXFLOAT HUGE_VALF HUGE_VAL INFINITY NAN NULL packed ";

bool clr_word_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at + 1, word)) != NULL;)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

const char *clr_outline_token(const clr_outline *outline, size_t index)
{
    return index < outline->count ? outline->tokens[index] : "";
}

bool clr_outline_is(const clr_outline *outline, size_t index, const char *word)
{
    return strcmp(clr_outline_token(outline, index), word) == 0;
}

size_t clr_outline_closing(const clr_outline *outline, size_t open)
{
    size_t depth = 0;
    for (; open < outline->count; open++) {
        depth += clr_word_among(outline->tokens[open], " ( [ { ");
        if (clr_word_among(outline->tokens[open], " ) ] } ") && depth-- <= 1)
            break;
    }
    return open;
}

static bool is_builtin(const char *word)
{
    static const char *const prefixes[] = {
        "__",     "CL_",    "cl_",     "CLK_",     "CLR_",     "M_",       "FLT_",    "DBL_",
        "HALF_",  "FP_",    "CHAR_",   "SCHAR_",   "UCHAR_",   "SHRT_",    "USHRT_",  "INT_M",
        "UINT_M", "LONG_M", "ULONG_M", "image1d_", "image2d_", "image3d_", "memory_", "atomic_"};
    for (size_t i = 0; i < CLR_COUNT(prefixes); i++)
        if (strncmp(word, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    clr_type type;
    return clr_word_among(word, type_words) || clr_word_among(word, statement_words) ||
           clr_word_among(word, builtin_macros) || clr_type_parse(word, &type);
}

static void note_macro_use(clr_outline *outline, const char *name, clr_macro_use use)
{
    if (clr_is_identifier(name) && !is_builtin(name) &&
        clr_json_int(outline->free_macros, name, -1) < (int64_t)use)
        json_object_set_new(outline->free_macros, name, json_integer(use));
}

static void add_tokens(clr_outline *outline, const char *at)
{
    for (size_t length; (length = clr_source_token(&at)) != 0; at += length) {
        outline->tokens = clr_grow(outline->tokens, outline->count, sizeof *outline->tokens);
        outline->tokens[outline->count++] = clr_must(clr_arena_copy(&outline->arena, at, length));
    }
}

/* Joins the tokens from `first` on with spaces, less any brackets that enclose them all. */
static json_t *join_rest(const clr_outline *outline, size_t first)
{
    size_t end = outline->count;
    for (; clr_outline_is(outline, first, "(") && clr_outline_closing(outline, first) == end - 1;
         end--)
        first++;
    clr_text text = {0};
    for (size_t t = first; t < end; t++)
        clr_text_printf(&text, "%s%s", t > first ? " " : "", outline->tokens[t]);
    json_t *result = clr_must(clr_json_text(clr_text_string(&text)));
    clr_text_free(&text);
    return result;
}

/*
 * Records the #define whose tokens start at `first`. Its name and its own arguments are blanked
 * out, so that only possible free macros stay among the tokens.
 */
static void read_define(clr_outline *outline, size_t first, const char *line)
{
    const char *name = clr_outline_token(outline, first + 2);
    if (!clr_is_identifier(name))
        return;
    const char *after = strstr(strstr(line, "define") + strlen("define"), name) + strlen(name);
    size_t body = *after == '(' ? clr_outline_closing(outline, first + 3) + 1 : first + 3;
    if (!json_object_get(outline->macros, name)) {
        json_object_set_new(outline->macros, name,
                            join_rest(outline, *after == '(' ? outline->count : body));
        const char *value = clr_json_string(outline->macros, name, "");
        if (clr_json_int(outline->free_macros, name, -1) == CLR_USE_DEFINED_OR_NOT && *value &&
            !value[strspn(value, "0123456789")] && strlen(value) < 9)
            note_macro_use(outline, name, CLR_USE_DEFAULTED);
    }
    for (size_t t = outline->count; t-- > body;) {
        bool is_own = clr_outline_is(outline, t - 1, "#") || clr_outline_is(outline, t + 1, "#");
        for (size_t p = first + 3; p < body; p++)
            is_own = is_own || strcmp(outline->tokens[p], outline->tokens[t]) == 0;
        if (is_own && clr_is_identifier(outline->tokens[t]))
            outline->tokens[t] = "void";
    }
    for (size_t t = first; t < body && t < outline->count; t++)
        outline->tokens[t] = ";";
}

static void read_directive(clr_outline *outline, const char *line)
{
    size_t first = outline->count;
    add_tokens(outline, line);
    const char *kind = clr_outline_token(outline, first + 1);
    if (strcmp(kind, "define") == 0) {
        read_define(outline, first, line);
        return;
    }
    bool unrolls = !strcmp(kind, "pragma") && clr_outline_is(outline, first + 2, "unroll");
    for (size_t t = first + 2 + unrolls; t < outline->count; t++) {
        bool asks =
            clr_word_among(kind, " ifdef ifndef ") || clr_outline_is(outline, t - 1, "defined") ||
            (clr_outline_is(outline, t - 2, "defined") && clr_outline_is(outline, t - 1, "("));
        bool compared = clr_word_among(clr_outline_token(outline, t + 1), " < > % ") ||
                        strtol(clr_outline_token(outline, t + 3), NULL, 10) > 1;
        if (unrolls || clr_word_among(kind, " if elif ifdef ifndef "))
            note_macro_use(outline, outline->tokens[t],
                           asks                  ? CLR_USE_DEFINED_OR_NOT
                           : unrolls || compared ? CLR_USE_NUMBER
                                                 : CLR_USE_SWITCH);
    }
    outline->count = first;
}

static void read_lines(clr_outline *outline, const char *source, bool directives)
{
    clr_text buffer = {0};
    while (*source) {
        source = clr_source_line(source, &buffer);
        const char *line = clr_text_string(&buffer);
        clr_source_token(&line);
        if (directives && *line == '#' && !strstr(line, CLR_TAG_PREFIX))
            read_directive(outline, line);
        else if (!directives && *line != '#')
            add_tokens(outline, line);
    }
    clr_text_free(&buffer);
}

static bool is_name(const char *token)
{
    return clr_is_identifier(token) && !clr_word_among(token, statement_words);
}

/* Whether the tokens up to `last` are a type. `a * b;` does nothing, so there `a` is one too. */
static bool ends_type(const clr_outline *outline, size_t last, const json_t *declared)
{
    size_t at = last;
    while (clr_outline_is(outline, at, "*"))
        at--;
    const char *word = clr_outline_token(outline, at);
    const char *before = clr_outline_token(outline, at - 1);
    clr_type type;
    return is_name(word) &&
           (at == last || clr_word_among(word, type_words) || clr_type_parse(word, &type) ||
            json_is_true(json_object_get(declared, word)) || is_name(before) ||
            clr_word_among(before, " ; { } "));
}

/* Returns an object of the names that the code declares. A type's name maps to true. */
static json_t *find_declared(const clr_outline *outline)
{
    json_t *declared = clr_must(json_object());
    size_t depth = 0, list_depth = SIZE_MAX; /* of the declaration that a comma would continue */
    bool in_enum = false, in_typedef = false;
    for (size_t t = 0; t < outline->count; t++) {
        const char *token = outline->tokens[t], *before = clr_outline_token(outline, t - 1);
        depth += clr_word_among(token, " ( [ { ");
        depth -= depth && clr_word_among(token, " ) ] } ");
        in_enum = !strcmp(token, "enum") || (in_enum && !clr_word_among(token, " } ; "));
        in_typedef = !strcmp(token, "typedef") || (in_typedef && *token != ';');
        if (*token == ';' || depth < list_depth)
            list_depth = SIZE_MAX;
        if (!is_name(token) || is_builtin(token))
            continue;
        const char *after = clr_outline_token(outline, t + 1);
        bool continues = *before == ',' || (*before == '*' && clr_outline_is(outline, t - 2, ","));
        bool listed =
            (depth == list_depth && continues) || (in_enum && clr_word_among(before, " { , "));
        bool names_type = in_typedef && *after == ';';
        /* A name that is assigned to or indexed is a variable, even if a macro declared it. */
        bool is_variable = (*after == '=' && !clr_outline_is(outline, t + 2, "=")) ||
                           *after == '[' || *after == '.';
        is_variable |= strcmp(before, "goto") == 0;
        if (!names_type && !is_variable && !(*before == '}' && *after == ';') &&
            (is_name(after) || *after == '*' || !(listed || ends_type(outline, t - 1, declared))))
            continue;
        json_object_set_new(declared, token, json_boolean(names_type || *before == '}'));
        if (listed || ends_type(outline, t - 1, declared))
            list_depth = depth;
    }
    return declared;
}

static clr_macro_use use_in_code(const clr_outline *outline, size_t t)
{
    const char *before = clr_outline_token(outline, t - 1);
    const char *after = clr_outline_token(outline, t + 1);
    const char *outside = clr_outline_token(outline, t - 2);
    const char *next = clr_outline_token(outline, t + 2);
    bool alone = *before == '(' && *after == ')';
    bool casts = alone && (!clr_is_identifier(outside) || strcmp(outside, "return") == 0) &&
                 (*next == '(' || clr_is_word_char(*next));
    if (casts || is_name(after) || (*after == '*' && is_name(before)))
        return CLR_USE_TYPE;
    bool opens = clr_word_among(before, " ( , ! return ") ||
                 (*before == '=' && !clr_word_among(outside, " = ! < > "));
    if ((alone && strcmp(outside, "if") == 0) || *before == '!' || (opens && *after == '?'))
        return CLR_USE_SWITCH;
    return CLR_USE_NUMBER;
}

static void find_free_macros(clr_outline *outline)
{
    json_t *declared = find_declared(outline);
    size_t opaque_until = 0; /* in an attribute or a macro's call, a word may be anything */
    for (size_t t = 0; t < outline->count; t++) {
        const char *token = outline->tokens[t];
        if (t >= opaque_until && clr_outline_is(outline, t + 1, "(") &&
            (!strcmp(token, "__attribute__") || json_object_get(outline->macros, token)))
            opaque_until = clr_outline_closing(outline, t + 1);
        if (t < opaque_until &&
            (strpbrk(token, "abcdefghijklmnopqrstuvwxyz") || token[strlen(token) - 1] == '_'))
            continue;
        const char *before = clr_outline_token(outline, t - 1);
        const char *after = clr_outline_token(outline, t + 1);
        bool member = *before == '.' || (*before == '>' && clr_outline_is(outline, t - 2, "-"));
        bool qualifies =
            is_builtin(after) || (is_name(after) && is_name(clr_outline_token(outline, t + 2)));
        if (!member && *after != '(' && !json_object_get(declared, outline->tokens[t]) &&
            !(qualifies && *after != '_' && !clr_word_among(after, " const restrict ")))
            note_macro_use(outline, outline->tokens[t], use_in_code(outline, t));
    }
    json_decref(declared);
    const char *name;
    json_t *value;
    json_object_foreach (outline->macros, name, value)
        if (clr_json_int(outline->free_macros, name, -1) != CLR_USE_DEFAULTED)
            json_object_del(outline->free_macros, name);
}

static void find_typedefs(clr_outline *outline)
{
    for (size_t t = 0, first = 0; t < outline->code_count; t++) {
        const char *token = outline->tokens[t];
        if (strcmp(token, "typedef") == 0)
            first = t + 1;
        else if (!clr_is_identifier(token) && *token != '*')
            first = 0;
        else if (first && clr_outline_is(outline, t + 1, ";") && *token != '*' &&
                 !json_object_get(outline->typedefs, token))
            json_object_set_new(outline->typedefs, token, json_integer((json_int_t)first));
    }
}

void clr_outline_create(const char *source, clr_outline *outline)
{
    *outline = (clr_outline){.macros = clr_must(json_object()),
                             .free_macros = clr_must(json_object()),
                             .typedefs = clr_must(json_object())};
    read_lines(outline, source, false);
    outline->code_count = outline->count;
    read_lines(outline, source, true);
    find_free_macros(outline);
    find_typedefs(outline);
}

void clr_outline_clear(clr_outline *outline)
{
    free(outline->tokens);
    json_decref(outline->macros);
    json_decref(outline->free_macros);
    json_decref(outline->typedefs);
    clr_arena_free(&outline->arena);
}
