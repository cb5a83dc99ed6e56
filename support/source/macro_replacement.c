#include "support/source/macro_replacement.h"

#include "records/op/source.h"

#include <string.h>

enum {
    MAX_FORMALS = 32,
    MAX_DEPTH = 64,
    MAX_BYTES = 16 << 20,
    MAX_TEXT_BYTES = 4096 /* of a token or a file's name */
};

typedef struct clr_name_list {
    const char *name;
    const struct clr_name_list *next;
} clr_name_list;

/* A macro's formal parameters with one call's arguments. */
typedef struct call {
    const char *formals[MAX_FORMALS];
    clr_pp_token *actuals[MAX_FORMALS];
    clr_pp_token *replaced[MAX_FORMALS]; /* each with its macros replaced, once that was needed */
    size_t count;
    bool variadic;
} call;

static void *allocate(clr_replacer *r, size_t bytes)
{
    if (r->arena.used_bytes > MAX_BYTES)
        r->stopped = true;
    void *piece = clr_arena_alloc(&r->arena, 1, bytes);
    if (!piece)
        r->stopped = r->out_of_memory = true;
    return piece;
}

bool clr_pp_token_is(const clr_pp_token *token, const char *text)
{
    return token && *token->text == *text && strcmp(token->text, text) == 0;
}

/* Returns the new end of the list, which is still `last` if memory ran out. */
static clr_pp_token *append(clr_replacer *r, clr_pp_token *last, clr_pp_token model)
{
    model.next = NULL;
    last->next = allocate(r, sizeof model);
    if (!last->next)
        return last;
    *last->next = model;
    return last->next;
}

static size_t number_length(const char *at)
{
    size_t length = 1;
    while (at[length] == '.' || clr_is_word_char(at[length]) ||
           ((at[length] == '+' || at[length] == '-') && strchr("eEpP", at[length - 1])))
        length++;
    return length;
}

/* As clr_source_token, but keeps numbers and operators whole. */
static size_t token_length(const char **text)
{
    static const char *const operators[] = {
        "<<=", ">>=", "...", "##", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&",
        "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "^=", "|=", "<%", "%>", "<:", ":>"};
    size_t length = clr_source_token(text);
    const char *at = *text;
    if (length && clr_is_digit(at[*at == '.']))
        return number_length(at);
    bool may_go_on = length == 1 && at[1] && strchr("<>=.#+-&|%:", at[1]);
    for (size_t i = 0; may_go_on && i < CLR_COUNT(operators); i++)
        if (*at == *operators[i] && strncmp(at, operators[i], strlen(operators[i])) == 0)
            return strlen(operators[i]);
    return length;
}

clr_pp_token *clr_tokenize(clr_replacer *r, const char *text)
{
    clr_pp_token head = {0}, *last = &head;
    for (const char *at = text;; text = at) {
        size_t length = token_length(&at);
        if (!length)
            return head.next;
        r->stopped |= length > MAX_TEXT_BYTES;
        char *copy = allocate(r, length + 1);
        if (!copy)
            return NULL;
        memcpy(copy, at, length);
        last = append(r, last, (clr_pp_token){.text = copy, .spaced = at > text});
        at += length;
    }
}

const char *clr_join_tokens(clr_replacer *r, const clr_pp_token *list, const char *quote)
{
    size_t bytes = 2 * strlen(quote) + 1;
    for (const clr_pp_token *at = list; at && bytes <= MAX_TEXT_BYTES; at = at->next)
        bytes += strlen(at->text) + 1;
    r->stopped |= bytes > MAX_TEXT_BYTES;
    char *text = r->stopped ? NULL : allocate(r, bytes);
    if (!text)
        return "";
    char *end = stpcpy(text, quote);
    for (const clr_pp_token *at = list; at; at = at->next)
        end = stpcpy(stpcpy(end, at != list && at->spaced ? " " : ""), at->text);
    stpcpy(end, quote);
    return text;
}

static const clr_name_list *hide(clr_replacer *r, const clr_name_list *names, const char *name)
{
    clr_name_list *more = allocate(r, sizeof *more);
    if (!more)
        return names;
    *more = (clr_name_list){name, names};
    return more;
}

static bool has_name(const clr_name_list *names, const char *name)
{
    while (names && (*names->name != *name || strcmp(names->name, name) != 0))
        names = names->next;
    return names;
}

/* `at` follows the definition's opening bracket. Returns the body. */
static clr_pp_token *read_formals(clr_replacer *r, clr_pp_token *at, call *made)
{
    for (; at && !clr_pp_token_is(at, ")"); at = at->next) {
        bool starts_dots = clr_pp_token_is(at, "...");
        /* A name before the dots is an extension. */
        r->inexact |= clr_pp_token_is(at->next, "...") && !clr_pp_token_is(at, ",");
        made->variadic |= starts_dots;
        if (!starts_dots && !clr_is_identifier(at->text))
            continue;
        r->stopped |= made->count == MAX_FORMALS;
        if (!r->stopped)
            made->formals[made->count++] = starts_dots ? "__VA_ARGS__" : at->text;
    }
    return at ? at->next : NULL;
}

/* `at` follows the call's opening bracket. Returns the closing one, or NULL. */
static clr_pp_token *read_actuals(clr_replacer *r, clr_pp_token *at, call *made)
{
    clr_pp_token head = {0}, *last = &head;
    for (size_t index = 0, depth = 0; at; at = at->next) {
        bool takes_rest = made->variadic && index + 1 == made->count;
        if (depth || !(clr_pp_token_is(at, ")") || (clr_pp_token_is(at, ",") && !takes_rest))) {
            depth = depth + clr_pp_token_is(at, "(") - clr_pp_token_is(at, ")");
            last = append(r, last, *at);
            continue;
        }
        if (index < made->count)
            made->actuals[index++] = head.next;
        else if (head.next || made->count || clr_pp_token_is(at, ","))
            return NULL;
        if (clr_pp_token_is(at, ")")) {
            r->inexact |= index + made->variadic < made->count;
            return at;
        }
        head.next = NULL;
        last = &head;
    }
    return NULL;
}

static clr_pp_token *const *actual_of(const call *made, const clr_pp_token *at)
{
    for (size_t i = 0; i < made->count; i++)
        if (clr_pp_token_is(at, made->formals[i]))
            return &made->actuals[i];
    return NULL;
}

/* `at` follows the opening bracket. A name may stand right before the dots. */
static bool are_formals(const clr_pp_token *at)
{
    if (clr_pp_token_is(at, ")"))
        return true;
    for (const clr_pp_token *first = at; at && clr_is_identifier(at->text); at = at->next->next) {
        for (const clr_pp_token *earlier = first; earlier != at; earlier = earlier->next)
            if (clr_pp_token_is(earlier, at->text))
                return false;
        if (clr_pp_token_is(at->next, ")"))
            return true;
        if (!clr_pp_token_is(at->next, ",")) {
            at = at->next;
            break;
        }
    }
    return clr_pp_token_is(at, "...") && clr_pp_token_is(at->next, ")");
}

bool clr_definition_is_valid(clr_replacer *r, const char *definition)
{
    bool has_formals = *definition == '(', was_inexact = r->inexact;
    if (!has_formals && !strchr(definition, '#'))
        return true;
    clr_pp_token *body = clr_tokenize(r, definition);
    call made = {0};
    if (has_formals) {
        clr_pp_token *formals = body ? body->next : NULL;
        body = read_formals(r, formals, &made);
        r->inexact = was_inexact; /* only a use makes it so */
        if (r->stopped || !are_formals(formals))
            return false;
    }
    for (const clr_pp_token *at = body; at; at = at->next)
        if (clr_pp_token_is(at, "##")
                ? at == body || !at->next
                : has_formals && clr_pp_token_is(at, "#") && !actual_of(&made, at->next))
            return false;
    return true;
}

static const clr_pp_token *replaced_actual(clr_replacer *r, call *made, size_t index)
{
    if (!made->replaced[index])
        made->replaced[index] = clr_replace_macros(r, made->actuals[index]);
    return made->replaced[index];
}

static void consume(const clr_replacer *r, const clr_pp_token *token)
{
    if (token->scanned && r->on_consumed && clr_is_identifier(token->text))
        r->on_consumed(r->context, token->text);
}

static const char *stringize(clr_replacer *r, const clr_pp_token *list)
{
    for (const clr_pp_token *at = list; at; at = at->next) {
        consume(r, at);
        /* A compiler would escape these. */
        r->inexact |= strpbrk(at->text, "\"\\") != NULL;
    }
    return clr_join_tokens(r, list, "\"");
}

static void paste(clr_replacer *r, clr_pp_token *left, const clr_pp_token *right)
{
    consume(r, left);
    consume(r, right);
    clr_pp_token pair[] = {{.text = left->text, .next = &pair[1]}, {.text = right->text}};
    const char *text = left->text = clr_join_tokens(r, pair, "");
    r->inexact |= token_length(&text) != strlen(left->text);
    left->hidden = NULL;
    left->scanned = false;
}

/* Appends the body with its arguments put in, and returns the last token. */
static clr_pp_token *substitute(clr_replacer *r, const clr_pp_token *body, call *made,
                                clr_pp_token *last)
{
    bool pastes = false, has_left = false; /* an empty argument leaves nothing to paste to */
    for (const clr_pp_token *at = body; at && !r->stopped; at = at->next) {
        if (clr_pp_token_is(at, "##")) {
            /* Compilers drop the comma of `, ## __VA_ARGS__` if nothing follows it. */
            r->inexact |= clr_pp_token_is(last, ",");
            pastes = true;
            continue;
        }
        clr_pp_token single = {.text = at->text};
        const clr_pp_token *piece = &single;
        bool spaced = at->spaced;
        clr_pp_token *const *actual = actual_of(made, clr_pp_token_is(at, "#") ? at->next : at);
        if (actual && clr_pp_token_is(at, "#")) {
            single.text = stringize(r, *actual);
            at = at->next;
        } else if (actual) {
            piece = pastes || clr_pp_token_is(at->next, "##")
                        ? *actual
                        : replaced_actual(r, made, (size_t)(actual - made->actuals));
        }
        for (const clr_pp_token *part = piece; part; part = part->next) {
            if (part == piece && pastes && has_left) {
                paste(r, last, part);
            } else {
                last = append(r, last, *part);
                last->spaced = part == piece ? spaced && !pastes : part->spaced;
            }
        }
        has_left = piece || (pastes && has_left);
        pastes = false;
    }
    return last;
}

/* What a call hides from its result: its macro, and those that made its first and last token. */
static const clr_name_list *hidden_by_call(clr_replacer *r, const clr_pp_token *name,
                                           const clr_pp_token *end)
{
    if (name->hidden == end->hidden)
        return hide(r, name->hidden, name->text);
    const clr_name_list *names = hide(r, NULL, name->text);
    for (const clr_name_list *outer = name->hidden; outer && !r->stopped; outer = outer->next)
        if (has_name(end->hidden, outer->name))
            names = hide(r, names, outer->name);
    return names;
}

static const clr_name_list *hide_all(clr_replacer *r, const clr_name_list *names,
                                     const clr_name_list *more)
{
    if (!names)
        return more;
    for (; more && !r->stopped; more = more->next)
        if (!has_name(names, more->name))
            names = hide(r, names, more->name);
    return names;
}

static void hide_call(clr_replacer *r, clr_pp_token *result, const clr_pp_token *name,
                      const clr_pp_token *end)
{
    const clr_name_list *by_call = hidden_by_call(r, name, end), *before = NULL, *after = by_call;
    for (clr_pp_token *at = result; at; at = at->next) {
        /* Neighbours mostly have the same list, and can share the new one. */
        if (at->hidden != before) {
            before = at->hidden;
            after = hide_all(r, before, by_call);
        }
        at->hidden = after;
    }
}

/* If *list begins with a use of a macro, replaces it with the macro's body and returns true. */
static bool replace(clr_replacer *r, clr_pp_token **list)
{
    clr_pp_token *name = *list, *end = name;
    if (!clr_is_word_char(*name->text) || !clr_is_identifier(name->text))
        return false;
    const char *definition = r->definition_of(r->context, name->text);
    if (!definition || has_name(name->hidden, name->text))
        return false;
    clr_pp_token *body = clr_tokenize(r, definition);
    if (r->out_of_memory)
        return false;
    call made = {0};
    if (*definition == '(') {
        body = read_formals(r, body->next, &made);
        end = clr_pp_token_is(name->next, "(") ? read_actuals(r, name->next->next, &made) : NULL;
        r->inexact |= !end && clr_pp_token_is(name->next, "(");
        if (!end)
            return false;
    }
    clr_pp_token head = {.text = ""}, *last = substitute(r, body, &made, &head);
    hide_call(r, head.next, name, end);
    last->next = end->next;
    if (head.next)
        head.next->spaced = name->spaced || (last == &head && head.next->spaced);
    *list = head.next;
    return true;
}

clr_pp_token *clr_replace_macros(clr_replacer *r, const clr_pp_token *list)
{
    clr_pp_token copy = {0}, head = {0}, *last = &copy;
    for (; list; list = list->next)
        last = append(r, last, *list);
    r->stopped |= ++r->depth > MAX_DEPTH;
    last = &head;
    for (clr_pp_token *at = copy.next; at && !r->stopped;) {
        if (!replace(r, &at)) {
            last = last->next = at;
            last->scanned = true;
            at = at->next;
        }
    }
    last->next = NULL;
    r->depth--;
    return head.next;
}
