#include "support/source/struct_clues.h"

#include "records/op/source.h"

#include <stdlib.h>

enum { MAX_TYPEDEF_CHAIN = 8 };

typedef struct token {
    const char *at;
    size_t length; /* 0 at the end */
} token;

static bool is(const token *now, const char *word)
{
    return clr_source_token_is(now->at, now->length, word);
}

static bool is_word(const token *now)
{
    return now->length && clr_is_word_char(*now->at) && !clr_is_digit(*now->at);
}

static void step(token *now)
{
    now->at += now->length;
    now->length = clr_source_token(&now->at);
}

/* Moves past the bracket at `now` and all that it holds. */
static void skip_group(token *now, const char *open, const char *close)
{
    int depth = 0;
    do {
        depth += is(now, open) - is(now, close);
        step(now);
    } while (now->length && depth > 0);
}

/* What attributes do to the layout is for the compiler to say. */
static void advance(token *now)
{
    step(now);
    while (is(now, "__attribute__")) {
        step(now);
        skip_group(now, "(", ")");
    }
}

static bool take(token *now, const char *word)
{
    bool found = is(now, word);
    if (found)
        advance(now);
    return found;
}

/* Takes all of a run of words but the last, which is the name that they declare. */
static void read_type(token *now, clr_text *type)
{
    for (token next = *now; is_word(now) && (advance(&next), is_word(&next)); *now = next)
        if (!is(now, "const") && !is(now, "volatile"))
            clr_text_printf(type, "%s%.*s", type->size ? " " : "", (int)now->length, now->at);
}

static bool read_declarator(token *now, const char *type, json_t *members)
{
    token name = *now;
    int dimensions = 0;
    for (advance(now); is(now, "["); dimensions++)
        skip_group(now, "[", "]");
    return is_word(&name) &&
           !json_array_append_new(members,
                                  json_pack("[s%si]", name.at, name.length, type, dimensions));
}

/* Appends what `unsigned int a, b[2];` declares. */
static bool read_declaration(token *now, json_t *members)
{
    clr_text type = {0};
    read_type(now, &type);
    bool is_read = type.size && read_declarator(now, type.data, members);
    while (is_read && take(now, ","))
        is_read = read_declarator(now, type.data, members);
    clr_text_free(&type);
    return is_read && take(now, ";");
}

static void define_once(json_t *table, const char *prefix, const token *name, json_t *meaning)
{
    char *key = clr_format("%s%.*s", prefix, (int)name->length, name->at);
    if (key && !json_object_get(table, key))
        json_object_set(table, key, meaning);
    free(key);
}

/* Reads what follows the word `struct`. */
static void read_struct(token now, bool is_typedef, clr_struct_clues *clues)
{
    token tag = now;
    if (is_word(&tag))
        advance(&now);
    if (!take(&now, "{"))
        return;
    json_t *members = json_array();
    bool is_read = true;
    while (is_read && !take(&now, "}"))
        is_read = read_declaration(&now, members);
    if (is_read && is_word(&tag))
        define_once(clues->structs, "struct ", &tag, members);
    if (is_read && is_typedef && is_word(&now))
        define_once(clues->structs, "", &now, members);
    json_decref(members);
}

/* Reads what follows the word `typedef`. */
static void read_typedef(token now, clr_struct_clues *clues)
{
    clr_text type = {0};
    read_type(&now, &type);
    token name = now;
    advance(&now);
    json_t *meaning = type.size && is(&now, ";") ? json_string(type.data) : NULL;
    if (meaning)
        define_once(clues->typedefs, "", &name, meaning);
    json_decref(meaning);
    clr_text_free(&type);
}

/* One line without comments, in which only the # is left of a directive. */
static void flatten(const char *source, clr_text *code)
{
    clr_text line = {0};
    while (*source) {
        source = clr_source_line(source, &line);
        const char *first = clr_text_string(&line);
        clr_text_add(code, clr_source_token(&first) && *first == '#' ? "#" : first);
        clr_text_add(code, " ");
    }
    clr_text_free(&line);
}

void clr_struct_clues_create(const char *source, clr_struct_clues *clues)
{
    *clues = (clr_struct_clues){json_object(), json_object()};
    clr_text code = {0};
    flatten(source, &code);
    token now = {clr_text_string(&code), 0};
    for (advance(&now); now.length;) {
        bool is_typedef = take(&now, "typedef");
        if (is_typedef)
            read_typedef(now, clues);
        if (take(&now, "struct"))
            read_struct(now, is_typedef, clues);
        else
            advance(&now);
    }
    clr_text_free(&code);
}

void clr_struct_clues_clear(clr_struct_clues *clues)
{
    json_decref(clues->structs);
    json_decref(clues->typedefs);
    *clues = (clr_struct_clues){0};
}

const json_t *clr_struct_clue(const clr_struct_clues *clues, const char *type, bool is_no_number)
{
    for (int i = 0; type && i < MAX_TYPEDEF_CHAIN; i++) {
        const json_t *members = json_object_get(clues->structs, type);
        type = json_string_value(json_object_get(clues->typedefs, type));
        if (members && (is_no_number || !type))
            return members;
    }
    return NULL;
}
