#include "tuner/spec/draft/signature.h"

#include "records/base/json.h"
#include "records/op/source.h"
#include "records/op/type.h"

#include <stdio.h>
#include <string.h>

enum { MAX_WORD_BYTES = 128, MAX_INNER_WORDS = 256 };

/* Past any __attribute__((...)) at `at`. */
static size_t skip_attributes(const clr_outline *outline, size_t at)
{
    while (clr_outline_is(outline, at, "__attribute__"))
        at = clr_outline_closing(outline, at + 1) + 1;
    return at;
}

static bool has_word(const char *text, const char *words)
{
    char word[MAX_WORD_BYTES];
    for (size_t length; (length = clr_source_token(&text)) != 0; text += length) {
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        if (clr_word_among(word, words))
            return true;
    }
    return false;
}

bool clr_signature_next(const clr_outline *outline, clr_signature *kernel)
{
    size_t first = kernel->end;
    bool is_kernel = false;
    for (size_t at = first; (at = skip_attributes(outline, at)) < outline->code_count; at++) {
        const char *token = outline->tokens[at];
        is_kernel |= has_word(clr_json_string(outline->macros, token, token), " kernel __kernel ");
        if (clr_word_among(token, " ; { } ")) {
            first = at;
            is_kernel = false;
        }
        if (!is_kernel || !clr_is_identifier(token) || !clr_outline_is(outline, at + 1, "("))
            continue;
        size_t body = skip_attributes(outline, clr_outline_closing(outline, at + 1) + 1);
        if (clr_outline_is(outline, body, "{")) {
            *kernel = (clr_signature){first, at, body, clr_outline_closing(outline, body)};
            return true;
        }
    }
    return false;
}

static const char *access_by_use(const clr_outline *outline, const clr_signature *kernel,
                                 const char *name)
{
    bool reads = false, writes = false;
    for (size_t t = kernel->body; t < kernel->end; t++) {
        if (!clr_outline_is(outline, t, name))
            continue;
        bool indexed = clr_outline_is(outline, t + 1, "[") && !clr_outline_is(outline, t - 1, "&");
        size_t next = indexed ? clr_outline_closing(outline, t + 1) + 1 : t;
        const char *first = clr_outline_token(outline, next);
        const char *second = clr_outline_token(outline, next + 1);
        bool stores = *first == '=' && *second != '=';
        bool may_update = !indexed || *first == '.' ||
                          (clr_word_among(first, " + - * / % & | ^ ") && *second == '=') ||
                          (clr_word_among(first, " + - < > ") && *second == *first);
        writes |= stores || may_update;
        reads |= !stores;
    }
    return !writes ? "in" : reads ? "inout" : "out";
}

typedef struct type_reader {
    const clr_outline *outline;
    clr_declared_arg *declared;
    bool is_unsigned;
    unsigned inner_words; /* read in macros and typedefs, which may form a cycle */
} type_reader;

static void read_builtin(const char *word, clr_declared_arg *declared, bool *is_unsigned)
{
    const char *bare = word + strspn(word, "_");
    clr_type type;
    declared->pointer |= *word == '*';
    declared->local |= strcmp(bare, "local") == 0;
    declared->constant |= strcmp(bare, "constant") == 0;
    *is_unsigned |= strcmp(word, "unsigned") == 0;
    if (clr_word_among(bare, " constant read_only ") ||
        (!strcmp(word, "const") && !declared->pointer))
        declared->access = "in";
    if (clr_word_among(bare, " write_only read_write "))
        declared->access = *bare == 'w' ? "out" : "inout";
    /* `long int` is a long. */
    if (clr_type_parse(word, &type) && (!*declared->type || strcmp(word, "int") != 0))
        snprintf(declared->type, sizeof declared->type, "%s", word);
    if (clr_word_among(word, " image2d_t sampler_t "))
        snprintf(declared->type, sizeof declared->type, "%.7s", word);
}

/* Through macros and typedefs. A macro that the spec must define is taken as float. */
static void read_word(type_reader *reader, const char *word)
{
    const clr_outline *outline = reader->outline;
    const char *meaning = clr_json_string(outline->macros, word, "");
    size_t first = *meaning ? 0 : (size_t)clr_json_int(outline->typedefs, word, 0);
    if (clr_json_int(outline->free_macros, word, -1) == CLR_USE_TYPE)
        word = "float";
    read_builtin(word, reader->declared, &reader->is_unsigned);
    char part[MAX_WORD_BYTES];
    for (size_t length; (length = clr_source_token(&meaning)) != 0; meaning += length) {
        if (++reader->inner_words > MAX_INNER_WORDS)
            return;
        snprintf(part, sizeof part, "%.*s", (int)length, meaning);
        read_word(reader, part);
    }
    for (size_t t = first; first && !clr_outline_is(outline, t + 1, ";"); t++) {
        if (++reader->inner_words > MAX_INNER_WORDS)
            return;
        read_word(reader, outline->tokens[t]);
    }
}

bool clr_signature_next_arg(const clr_outline *outline, const clr_signature *kernel, size_t *at,
                            clr_declared_arg *declared)
{
    size_t end = clr_outline_closing(outline, kernel->name + 1);
    type_reader reader = {.outline = outline, .declared = declared};
    *declared = (clr_declared_arg){0};
    for (; (*at = skip_attributes(outline, *at)) < end && *outline->tokens[*at] != ','; ++*at) {
        const char *token = outline->tokens[*at];
        declared->pointer |= *token == '*' || *token == '[';
        if (*token == '[')
            *at = clr_outline_closing(outline, *at);
        if (!clr_is_identifier(token))
            continue;
        if (declared->name)
            read_word(&reader, declared->name);
        declared->name = token;
        if (!strcmp(token, "const") && !declared->pointer)
            declared->access = "in";
        if (!strcmp(token, "const"))
            declared->name = NULL;
    }
    ++*at;
    if (!declared->name || strcmp(declared->name, "void") == 0)
        return false;
    if (reader.is_unsigned && !*declared->type)
        snprintf(declared->type, sizeof declared->type, "int");
    if (reader.is_unsigned && *declared->type != 'u') {
        memmove(declared->type + 1, declared->type, sizeof declared->type - 1);
        *declared->type = 'u';
    }
    if (!*declared->type)
        snprintf(declared->type, sizeof declared->type, "bytes");
    if (!declared->access)
        declared->access =
            declared->pointer ? access_by_use(outline, kernel, declared->name) : "in";
    return true;
}
