/* The C standard's macro replacement, run once for each choice of definitions. */
#include "support/source/macro_expansion.h"

#include "records/base/arena.h"
#include "records/base/hash.h"
#include "records/base/json.h"
#include "records/op/source.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMES = 64,
    MAX_FORMALS = 32,
    MAX_DEPTH = 64,
    MAX_BYTES = 16 << 20,
    MAX_TEXT_BYTES = 4096 /* of a token or a file's name */
};

typedef struct name_list {
    const char *name;
    const struct name_list *next;
} name_list;

typedef struct token {
    const char *text;
    bool spaced;
    const name_list *hidden; /* the macros that made it, which it cannot call again */
    struct token *next;
} token;

typedef struct choice {
    const char *name;
    size_t index; /* among its definitions; their count stands for "not defined" */
} choice;

typedef struct expander {
    const json_t *macros;
    choice choices[MAX_NAMES]; /* in the order that they were needed */
    size_t choice_count, depth;
    bool stopped; /* a limit was passed, or memory ran out */
    bool out_of_memory;
    clr_arena arena;
} expander;

/* A macro's formal parameters with one call's arguments. */
typedef struct call {
    const char *formals[MAX_FORMALS];
    token *actuals[MAX_FORMALS];
    size_t count;
    bool variadic;
} call;

long long clr_macro_tag(const char *definition)
{
    clr_digest digest = clr_digest_of(definition, strlen(definition));
    digest.hex[15] = '\0';
    return strtoll(digest.hex, NULL, 16);
}

bool clr_macros_add(json_t *macros, const char *name, const char *definition)
{
    if (!json_object_get(macros, name) &&
        json_object_set_new_nocheck(macros, name, json_array()) != 0)
        return false;
    json_t *list = json_object_get(macros, name);
    /* To bound the work, only the latest are compared. A missed repeat only adds a dead branch. */
    for (size_t i = json_array_size(list), left = MAX_NAMES; i && left; i--, left--)
        if (strcmp(json_string_value(json_array_get(list, i - 1)), definition) == 0)
            return true;
    return json_array_append_new(list, json_string_nocheck(definition)) == 0;
}

static void *allocate(expander *e, size_t bytes)
{
    e->stopped |= e->arena.used_bytes > MAX_BYTES;
    void *piece = clr_arena_alloc(&e->arena, 1, bytes);
    e->out_of_memory |= !piece;
    e->stopped |= !piece;
    return piece;
}

static bool is(const token *at, const char *text)
{
    return at && strcmp(at->text, text) == 0;
}

/* Returns the new end of the list, which is still `last` if memory ran out. */
static token *append(expander *e, token *last, token model)
{
    model.next = NULL;
    last->next = allocate(e, sizeof model);
    if (!last->next)
        return last;
    *last->next = model;
    return last->next;
}

static token *tokenize(expander *e, const char *text)
{
    token head = {0}, *last = &head;
    for (const char *at = text;; text = at) {
        size_t length = clr_source_token(&at);
        if (!length)
            return head.next;
        length += strncmp(at, "##", 2) == 0;
        while (clr_is_digit(*at) && (at[length] == '.' || clr_is_word_char(at[length])))
            length++;
        e->stopped |= length > MAX_TEXT_BYTES;
        char *copy = allocate(e, length + 1);
        if (!copy)
            return NULL;
        memcpy(copy, at, length);
        last = append(e, last, (token){.text = copy, .spaced = at > text});
        at += length;
    }
}

static const char *join_tokens(expander *e, const token *list, const char *quote)
{
    size_t bytes = 2 * strlen(quote) + 1;
    for (const token *at = list; at && bytes <= MAX_TEXT_BYTES; at = at->next)
        bytes += strlen(at->text) + 1;
    e->stopped |= bytes > MAX_TEXT_BYTES;
    char *text = e->stopped ? NULL : allocate(e, bytes);
    if (!text)
        return "";
    char *end = stpcpy(text, quote);
    for (const token *at = list; at; at = at->next)
        end = stpcpy(stpcpy(end, at != list && at->spaced ? " " : ""), at->text);
    stpcpy(end, quote);
    return text;
}

static const name_list *hide(expander *e, const name_list *names, const char *name)
{
    name_list *more = allocate(e, sizeof *more);
    if (!more)
        return names;
    *more = (name_list){name, names};
    return more;
}

static bool has_name(const name_list *names, const char *name)
{
    while (names && strcmp(names->name, name) != 0)
        names = names->next;
    return names;
}

static const char *chosen(const expander *e, const choice *made)
{
    return json_string_value(json_array_get(json_object_get(e->macros, made->name), made->index));
}

/* The definition chosen for this token, or NULL. A name met for the first time gets its first. */
static const char *definition_of(expander *e, const token *at)
{
    if (!clr_is_identifier(at->text) || has_name(at->hidden, at->text))
        return NULL;
    size_t c = 0;
    while (c < e->choice_count && strcmp(e->choices[c].name, at->text) != 0)
        c++;
    e->stopped |= c == MAX_NAMES;
    if (e->stopped)
        return NULL;
    if (c == e->choice_count)
        e->choices[e->choice_count++] = (choice){at->text, 0};
    return chosen(e, &e->choices[c]);
}

/* `at` follows the definition's opening bracket. Returns the body. */
static token *read_formals(expander *e, token *at, call *made)
{
    for (; at && !is(at, ")"); at = at->next) {
        bool starts_dots = is(at, ".") && !made->variadic;
        made->variadic |= starts_dots;
        if (!starts_dots && !clr_is_identifier(at->text))
            continue;
        e->stopped |= made->count == MAX_FORMALS;
        if (!e->stopped)
            made->formals[made->count++] = starts_dots ? "__VA_ARGS__" : at->text;
    }
    return at ? at->next : NULL;
}

/* `at` follows the call's opening bracket. Returns the closing one, or NULL. */
static token *read_actuals(expander *e, token *at, call *made)
{
    token head = {0}, *last = &head;
    for (size_t index = 0, depth = 0; at; at = at->next) {
        bool takes_rest = made->variadic && index + 1 == made->count;
        if (depth || !(is(at, ")") || (is(at, ",") && !takes_rest))) {
            depth = depth + is(at, "(") - is(at, ")");
            last = append(e, last, *at);
            continue;
        }
        if (index < made->count)
            made->actuals[index++] = head.next;
        else if (head.next)
            return NULL;
        if (is(at, ")"))
            return at;
        head.next = NULL;
        last = &head;
    }
    return NULL;
}

static token *const *actual_of(const call *made, const token *at)
{
    for (size_t i = 0; i < made->count; i++)
        if (is(at, made->formals[i]))
            return &made->actuals[i];
    return NULL;
}

static token *expand(expander *e, const token *list);

/* Appends the body with its arguments put in, and returns the last token. */
static token *substitute(expander *e, const token *body, const call *made, token *last)
{
    bool pastes = false, has_left = false; /* an empty argument leaves nothing to paste to */
    for (const token *at = body; at && !e->stopped; at = at->next) {
        if (is(at, "##")) {
            pastes = true;
            continue;
        }
        token single = {.text = at->text};
        const token *piece = &single;
        bool spaced = at->spaced;
        token *const *actual = actual_of(made, is(at, "#") ? at->next : at);
        if (actual && is(at, "#")) {
            single.text = join_tokens(e, *actual, "\"");
            at = at->next;
        } else if (actual) {
            piece = pastes || is(at->next, "##") ? *actual : expand(e, *actual);
        }
        for (const token *part = piece; part; part = part->next) {
            if (part == piece && pastes && has_left) {
                token pair[] = {{.text = last->text, .next = &pair[1]}, {.text = part->text}};
                last->text = join_tokens(e, pair, "");
                last->hidden = NULL;
            } else {
                last = append(e, last, *part);
                last->spaced = part == piece ? spaced && !pastes : part->spaced;
            }
        }
        has_left = piece || (pastes && has_left);
        pastes = false;
    }
    return last;
}

/* If *list begins with a use of a macro, replaces it with the macro's body and returns true. */
static bool replace(expander *e, token **list)
{
    token *name = *list, *end = name;
    const char *definition = definition_of(e, name);
    if (!definition)
        return false;
    token *body = tokenize(e, definition);
    if (e->out_of_memory)
        return false;
    call made = {0};
    if (*definition == '(') {
        body = read_formals(e, body->next, &made);
        end = is(name->next, "(") ? read_actuals(e, name->next->next, &made) : NULL;
        if (!end)
            return false;
    }
    token head = {.text = ""}, *last = substitute(e, body, &made, &head);
    for (token *at = head.next; at; at = at->next) {
        at->hidden = hide(e, at->hidden, name->text);
        for (const name_list *outer = name->hidden; outer && !e->stopped; outer = outer->next)
            if (has_name(end->hidden, outer->name) && !has_name(at->hidden, outer->name))
                at->hidden = hide(e, at->hidden, outer->name);
    }
    last->next = end->next;
    if (head.next)
        head.next->spaced = name->spaced || (last == &head && head.next->spaced);
    *list = head.next;
    return true;
}

/* Expands every macro in the list. Returns a new list. */
static token *expand(expander *e, const token *list)
{
    token copy = {0}, head = {0}, *last = &copy;
    for (; list; list = list->next)
        last = append(e, last, *list);
    e->stopped |= ++e->depth > MAX_DEPTH;
    last = &head;
    for (token *at = copy.next; at && !e->stopped;) {
        if (!replace(e, &at)) {
            last = append(e, last, *at);
            at = at->next;
        }
    }
    e->depth--;
    return head.next;
}

/*
 * The #if condition under which the current choices hold, or NULL if memory ran out. It also tests
 * that the other words are not defined, since the driver may define them.
 */
static json_t *condition(const expander *e, json_t *tagged)
{
    clr_text text = {0};
    for (const choice *at = e->choices; at < e->choices + e->choice_count; at++) {
        const char *defined = chosen(e, at);
        clr_text_printf(&text, "%s%sdefined(%s)", text.size ? " && " : "", defined ? "" : "!",
                        at->name);
        if (defined) {
            clr_text_printf(&text, " && " CLR_TAG_PREFIX "%s == %lld", at->name,
                            clr_macro_tag(defined));
            text.failed |= json_object_set_new(tagged, at->name, json_true()) != 0;
        }
    }
    json_t *result = text.failed ? NULL : json_string(clr_text_string(&text));
    clr_text_free(&text);
    return result;
}

/* Steps to the next combination of definitions. False after the last. */
static bool next_choice(expander *e)
{
    for (; e->choice_count; e->choice_count--) {
        choice *last = &e->choices[e->choice_count - 1];
        if (last->index++ < json_array_size(json_object_get(e->macros, last->name)))
            return true;
    }
    return false;
}

bool clr_macros_expand(const json_t *macros, const char *text, json_t *tagged, json_t **expansions)
{
    expander e = {.macros = macros};
    *expansions = json_array();
    const token *list = tokenize(&e, text);
    do {
        json_t *result = clr_json_text(join_tokens(&e, expand(&e, list), ""));
        json_t *entry = json_pack("{s:o, s:o}", "text", result, "if", condition(&e, tagged));
        e.out_of_memory |= json_array_append_new(*expansions, entry) != 0;
    } while (!e.stopped && !e.out_of_memory && next_choice(&e));
    clr_arena_free(&e.arena);
    if (e.stopped || e.out_of_memory) {
        json_decref(*expansions);
        *expansions = NULL;
    }
    return !e.out_of_memory;
}
