/*
 * The C standard's macro replacement, on lists of tokens. macro_expansion.c uses it for computed
 * includes, and the tuner's preprocessor for whole kernels. The caller supplies the definitions.
 *
 * It runs in other people's processes, so a failed allocation only stops it.
 */
#ifndef CLR_SUPPORT_SOURCE_MACRO_REPLACEMENT_H
#define CLR_SUPPORT_SOURCE_MACRO_REPLACEMENT_H

#include "records/base/arena.h"

#include <stdbool.h>

typedef struct clr_pp_token {
    const char *text;
    bool spaced;
    bool scanned;                       /* it had its chance to be replaced, and stayed */
    const struct clr_name_list *hidden; /* the macros that made it, which it cannot call again */
    struct clr_pp_token *next;
} clr_pp_token;

/* Fill in the callbacks and zero the rest. Tokens live in the arena, which the caller frees. */
typedef struct clr_replacer {
    /* What follows the name in its #define, such as " 4" or "(x) #x", or NULL for no macro. */
    const char *(*definition_of)(void *context, const char *name);
    /*
     * Optional. Told of each scanned name that # or ## then consumes. The result would differ if
     * that name were a macro after all.
     */
    void (*on_consumed)(void *context, const char *name);
    void *context;

    bool stopped; /* a limit was passed, or memory ran out */
    bool out_of_memory;
    bool inexact; /* a compiler may refuse the input, or make something else of it */
    size_t depth;
    clr_arena arena;
} clr_replacer;

/* Splits a logical line into preprocessing tokens. */
clr_pp_token *clr_tokenize(clr_replacer *r, const char *text);

/* Accepts NULL. */
bool clr_pp_token_is(const clr_pp_token *token, const char *text);

/* The tokens as a short text, spaced as they were, between two copies of `quote`. */
const char *clr_join_tokens(clr_replacer *r, const clr_pp_token *list, const char *quote);

/* False for a definition that a compiler refuses even if the macro is never used. */
bool clr_definition_is_valid(clr_replacer *r, const char *definition);

/* Replaces every macro in the list. Returns a new list. */
clr_pp_token *clr_replace_macros(clr_replacer *r, const clr_pp_token *list);

#endif
