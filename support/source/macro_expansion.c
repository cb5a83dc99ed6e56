/* Runs the macro replacement once for each choice of definitions. */
#include "support/source/macro_expansion.h"

#include "records/base/hash.h"
#include "records/base/json.h"
#include "support/source/macro_replacement.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAMES = 64 };

typedef struct choice {
    const char *name;
    size_t index; /* among its definitions; their count stands for "not defined" */
} choice;

typedef struct expander {
    const json_t *macros;
    choice choices[MAX_NAMES]; /* in the order that they were needed */
    size_t choice_count;
    clr_replacer replacer;
} expander;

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

static const char *chosen(const expander *e, const choice *made)
{
    return json_string_value(json_array_get(json_object_get(e->macros, made->name), made->index));
}

/* The definition chosen for this name, or NULL. A name met for the first time gets its first. */
static const char *definition_of(void *context, const char *name)
{
    expander *e = context;
    size_t c = 0;
    while (c < e->choice_count && strcmp(e->choices[c].name, name) != 0)
        c++;
    e->replacer.stopped |= c == MAX_NAMES;
    if (e->replacer.stopped)
        return NULL;
    if (c == e->choice_count)
        e->choices[e->choice_count++] = (choice){name, 0};
    return chosen(e, &e->choices[c]);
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
    expander e = {.macros = macros, .replacer = {.definition_of = definition_of, .context = &e}};
    clr_replacer *r = &e.replacer;
    *expansions = json_array();
    const clr_pp_token *list = clr_tokenize(r, text);
    do {
        json_t *result = clr_json_text(clr_join_tokens(r, clr_replace_macros(r, list), ""));
        json_t *entry = json_pack("{s:o, s:o}", "text", result, "if", condition(&e, tagged));
        r->out_of_memory |= json_array_append_new(*expansions, entry) != 0;
    } while (!r->stopped && !r->out_of_memory && next_choice(&e));
    clr_arena_free(&r->arena);
    if (r->stopped || r->out_of_memory) {
        json_decref(*expansions);
        *expansions = NULL;
    }
    return !r->out_of_memory;
}
