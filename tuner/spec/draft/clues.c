#include "tuner/spec/draft/clues.h"

#include "records/op/source.h"
#include "support/base/alloc.h"
#include "support/source/directive.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool clr_word_among(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at + 1, word)) != NULL;)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static void add_tokens(clr_clues *clues, const char *at)
{
    for (size_t length; (length = clr_source_token(&at)) != 0; at += length) {
        const char *token = clr_must(clr_arena_copy(&clues->arena, at, length));
        clues->tokens = clr_grow(clues->tokens, clues->count, sizeof *clues->tokens);
        clues->tokens[clues->count++] = token;
        if (clr_is_identifier(token))
            json_object_set_new(clues->words, token, json_true());
    }
}

static void add_define(clr_clues *clues, const char *rest)
{
    size_t length = clr_source_token(&rest);
    json_object_setn_new(clues->defined, rest, length, json_true());
    add_tokens(clues, ";");
    add_tokens(clues, rest + length);
}

void clr_clues_create(const char *source, clr_clues *clues)
{
    *clues = (clr_clues){.words = clr_must(json_object()), .defined = clr_must(json_object())};
    clr_text buffer = {0};
    for (int defines = 0; defines < 2; defines++) {
        clues->code_count = clues->count;
        for (const char *at = source; *at;) {
            at = clr_source_line(at, &buffer);
            const char *line = clr_text_string(&buffer), *rest = clr_directive(line, "define");
            clr_source_token(&line);
            if (defines && rest)
                add_define(clues, rest);
            else if (defines && clr_directive(line, "pragma"))
                add_tokens(clues, strstr(line, "unroll") ? strstr(line, "unroll") : "");
            else if (!defines && *line != '#')
                add_tokens(clues, line);
        }
    }
    clr_text_free(&buffer);
}

void clr_clues_clear(clr_clues *clues)
{
    free(clues->tokens);
    json_decref(clues->words);
    json_decref(clues->defined);
    clr_arena_free(&clues->arena);
}

/* "" past either end. */
static const char *token(const clr_clues *clues, size_t at)
{
    return at < clues->count ? clues->tokens[at] : "";
}

static bool is(const clr_clues *clues, size_t at, const char *words)
{
    return clr_word_among(token(clues, at), words);
}

static bool is_name(const clr_clues *clues, size_t at)
{
    return clr_is_identifier(token(clues, at)) && !is(clues, at, " return else case do sizeof ");
}

/* The index after the bracket that closes the one at `open`. */
static size_t after_brackets(const clr_clues *clues, size_t open)
{
    for (size_t depth = 0; open < clues->count; open++) {
        depth += is(clues, open, " ( [ { ");
        if (is(clues, open, " ) ] } ") && depth-- <= 1)
            break;
    }
    return open + 1;
}

static size_t next_word(const clr_clues *clues, size_t at)
{
    while (is(clues, ++at, " const volatile restrict unsigned struct "))
        ;
    return at;
}

static clr_role role_at(const clr_clues *clues, size_t at)
{
    size_t second = next_word(clues, at), third = next_word(clues, second);
    if (is(clues, at - 1, " read_only __read_only write_only __write_only "))
        return CLR_ROLE_IMAGE;
    if (is_name(clues, second) && is(clues, third, " * "))
        return CLR_ROLE_SPACE;
    if (is_name(clues, second))
        return is_name(clues, third) || is(clues, at - 1, " * ") ? CLR_ROLE_DECORATION
                                                                 : CLR_ROLE_TYPE;
    bool alone = is(clues, at - 1, " ( ") && is(clues, at + 1, " ) ");
    bool casts = alone && !is_name(clues, at - 2) &&
                 (is(clues, at + 2, " ( ") || clr_is_word_char(*token(clues, at + 2)));
    if (casts || (is(clues, second, " * ") && is_name(clues, at - 1)))
        return CLR_ROLE_TYPE;
    if (is(clues, at + 1, " ( "))
        return CLR_ROLE_CALLED;
    bool opens = is(clues, at - 1, " ( , return ") ||
                 (is(clues, at - 1, " = ") && !is(clues, at - 2, " = ! < > "));
    return (alone && is(clues, at - 2, " if ")) || is(clues, at - 1, " ! ") ||
                   (opens && is(clues, at + 1, " ? "))
               ? CLR_ROLE_SWITCH
               : CLR_ROLE_NUMBER;
}

clr_role clr_clue_role(const clr_clues *clues, const char *name)
{
    clr_role role = CLR_ROLE_SWITCH;
    for (size_t at = 0; at < clues->count; at++) {
        clr_role here = strcmp(clues->tokens[at], name) == 0 ? role_at(clues, at) : CLR_ROLE_SWITCH;
        if (here > CLR_ROLE_SWITCH)
            return here;
        role = here < role ? here : role;
    }
    return role;
}

typedef struct span {
    size_t first, end;
} span;

/* The next body of the function from token `from` on. Its `end` is 0 if there is none. */
static span next_body(const clr_clues *clues, const char *function, size_t from)
{
    for (size_t at = from; at < clues->code_count; at++) {
        if (strcmp(clues->tokens[at], function) != 0 || !is(clues, at + 1, " ( "))
            continue;
        size_t body = after_brackets(clues, at + 1);
        while (is(clues, body, " __attribute__ "))
            body = after_brackets(clues, body + 1);
        if (is(clues, body, " { "))
            return (span){body, after_brackets(clues, body)};
        at = body - 1;
    }
    return (span){SIZE_MAX, 0};
}

size_t clr_clue_position(const clr_clues *clues, const char *function)
{
    return next_body(clues, function, 0).first;
}

const char *clr_clue_first_kernel(const clr_clues *clues)
{
    bool in_kernel = false;
    for (size_t at = 0; at < clues->count; at++) {
        in_kernel =
            strcasestr(clues->tokens[at], "kernel") || (in_kernel && !is(clues, at, " { } "));
        if (in_kernel && is(clues, at, " __attribute__ "))
            at = after_brackets(clues, at + 1) - 1;
        else if (in_kernel && is_name(clues, at) && is(clues, at + 1, " ( ") &&
                 clr_clue_position(clues, clues->tokens[at]) != SIZE_MAX)
            return clues->tokens[at];
    }
    return NULL;
}

/* From the kernel's first body to the end of its last, or everything if a macro writes it. */
static span bodies_of(const clr_clues *clues, const char *kernel)
{
    span all = next_body(clues, kernel, 0);
    for (span next = all; next.end; next = next_body(clues, kernel, next.end))
        all.end = next.end;
    return all.end ? all : (span){0, clues->count};
}

/* 0 if the code does not ask for its position. `visited` has the functions that were looked at. */
static unsigned dims_in(const clr_clues *clues, span code, json_t *visited)
{
    enum { MAX_FUNCTIONS = 200 };
    unsigned dims = 0;
    for (size_t at = code.first; at < code.end; at++) {
        const char *word = token(clues, at);
        unsigned here = 0;
        if (is(clues, at, " get_global_id get_group_id get_local_id ")) {
            here = is(clues, at + 2, " 2 ") ? 3 : is(clues, at + 2, " 1 ") ? 2 : 1;
        } else if (is_name(clues, at) && is(clues, at + 1, " ( ") &&
                   !is(clues, at, " if for while switch ") && !json_object_get(visited, word) &&
                   json_object_size(visited) < MAX_FUNCTIONS) {
            json_object_set_new(visited, word, json_true());
            here = dims_in(clues, next_body(clues, word, 0), visited);
        }
        dims = here > dims ? here : dims;
    }
    return dims;
}

unsigned clr_clue_dims(const clr_clues *clues, const char *kernel)
{
    json_t *visited = clr_must(json_object());
    unsigned dims = dims_in(clues, bodies_of(clues, kernel), visited);
    if (!dims)
        dims = dims_in(clues, (span){clues->code_count, clues->count}, visited);
    json_decref(visited);
    return dims ? dims : 1;
}

const char *clr_clue_access(const clr_clues *clues, const char *kernel, const char *pointer)
{
    span body = bodies_of(clues, kernel);
    bool reads = false, writes = false;
    for (size_t at = body.first; at < clues->count; at++) {
        if (strcmp(clues->tokens[at], pointer) != 0 || (at >= body.end && at < clues->code_count))
            continue;
        bool indexed = is(clues, at + 1, " [ ") && !is(clues, at - 1, " & + - ");
        size_t next = indexed ? after_brackets(clues, at + 1) : at;
        bool stores = is(clues, next, " = ") && !is(clues, next + 1, " = ");
        /* An argument of a call may be one of a macro, which can assign to it. */
        bool may_update = !indexed || is(clues, next, " . , ") ||
                          (is(clues, next, " + - * / % & | ^ ") && is(clues, next + 1, " = ")) ||
                          (is(clues, next, " + - < > ") && is(clues, next + 1, " + - < > "));
        writes |= stores || may_update;
        reads |= !stores;
    }
    return reads == writes ? "inout" : reads ? "in" : "out";
}

const char *clr_clue_channel_type(const clr_clues *clues, const char *kernel, const char *image)
{
    span body = bodies_of(clues, kernel);
    for (size_t at = body.first; at < body.end; at++) {
        if (strcmp(token(clues, at + 2), image) != 0)
            continue;
        if (is(clues, at, " read_imagei write_imagei "))
            return "signed_int32";
        if (is(clues, at, " read_imageui write_imageui "))
            return "unsigned_int32";
        if (is(clues, at, " read_imageh write_imageh "))
            return "half";
    }
    return "float";
}
