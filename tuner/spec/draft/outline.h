/*
 * A rough reading of OpenCL C source, without a compiler: its tokens, macros and typedefs, and its
 * *free macros*, the names that it uses but never defines. Those are the likely tuning parameters.
 *
 * draft.c and signature.c guess a spec from it. It is a heuristic that accepts any text, so nothing
 * but a draft may depend on it.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_OUTLINE_H
#define CLR_TUNER_SPEC_DRAFT_OUTLINE_H

#include "records/base/arena.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_outline {
    /* The tokens of the code, then those of the macros' bodies. */
    const char **tokens;
    size_t count, code_count;
    json_t *macros;      /* by name, each macro's body, or "" if it takes arguments */
    json_t *free_macros; /* each name that the spec must define: its clr_macro_use */
    json_t *typedefs;    /* each typedef of only words and stars: its first token's index */
    clr_arena arena;
} clr_outline;

/* How a free macro is used. Where there are several uses, the later in this list wins. */
typedef enum clr_macro_use {
    CLR_USE_DEFINED_OR_NOT, /* only in #ifdef */
    CLR_USE_SWITCH,         /* in #if, or as a whole condition */
    CLR_USE_NUMBER,
    CLR_USE_TYPE,
    CLR_USE_DEFAULTED /* the source has a value for it under #ifndef */
} clr_macro_use;

void clr_outline_create(const char *source, clr_outline *outline);
void clr_outline_clear(clr_outline *outline);

/* The token at `index`, or "" past either end. */
const char *clr_outline_token(const clr_outline *outline, size_t index);
bool clr_outline_is(const clr_outline *outline, size_t index, const char *word);

/* The index of the bracket that closes the one at `open`, or `count` if none does. */
size_t clr_outline_closing(const clr_outline *outline, size_t open);

/* Whether `word` is one of `words`, in which each has a space on both sides. */
bool clr_word_among(const char *word, const char *words);

#endif
