/* What can be told of a source without compiling it: its kernels and the macros that it lacks. */
#ifndef CLR_TUNER_SPEC_DRAFT_OUTLINE_H
#define CLR_TUNER_SPEC_DRAFT_OUTLINE_H

#include "records/base/arena.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_outline {
    /* The tokens of the code, then those of the macros' bodies. */
    const char **tokens;
    size_t count, code_count;
    json_t *macros; /* each that the source defines: its tokens with spaces between, or "" if it
                       takes arguments */
    json_t *free_macros; /* each name that the spec must define: a clr_knob */
    json_t *typedefs;    /* each that has only words and stars: the index of its first word */
    clr_arena arena;
} clr_outline;

/* How a name is used, from the weakest evidence to the strongest. */
typedef enum clr_macro_use {
    CLR_USE_DEFINED_OR_NOT, /* only in #ifdef */
    CLR_USE_SWITCH,         /* in #if, or as a whole condition */
    CLR_USE_NUMBER,
    CLR_USE_TYPE,
    CLR_USE_DEFAULTED /* the source has a value for it under #ifndef */
} clr_macro_use;

void clr_outline_create(const char *source, clr_outline *outline);
void clr_outline_clear(clr_outline *outline);

/* "" past either end. */
const char *clr_outline_token(const clr_outline *outline, size_t index);
bool clr_outline_is(const clr_outline *outline, size_t index, const char *word);

/* The index of the bracket that closes the one at `open`, or the count. */
size_t clr_outline_closing(const clr_outline *outline, size_t open);

/* Whether `word` is one of `words`, in which each has a space on both sides. */
bool clr_word_among(const char *word, const char *words);

#endif
