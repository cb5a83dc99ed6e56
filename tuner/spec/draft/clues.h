/*
 * Clues from the words round a name in OpenCL C that has not been preprocessed. `cltuner init` uses
 * them only for what no compiler reports: which meaning to try first for a missing macro, and the
 * launch and access that the draft calls guesses. No argument or type may come from here.
 */
#ifndef CLR_TUNER_SPEC_DRAFT_CLUES_H
#define CLR_TUNER_SPEC_DRAFT_CLUES_H

#include "records/base/arena.h"

#include <jansson.h>
#include <stdbool.h>

typedef struct clr_clues {
    const char **tokens; /* those of the code, and then those of each #define */
    size_t count, code_count;
    json_t *words;   /* has each word among the tokens as a key */
    json_t *defined; /* and each name that some #define has */
    clr_arena arena;
} clr_clues;

void clr_clues_create(const char *source, clr_clues *clues);
void clr_clues_clear(clr_clues *clues);

typedef enum clr_role {
    CLR_ROLE_NUMBER,
    CLR_ROLE_SWITCH,     /* only ever a whole condition */
    CLR_ROLE_CALLED,     /* NAME(...) */
    CLR_ROLE_TYPE,       /* NAME x */
    CLR_ROLE_IMAGE,      /* read_only NAME x */
    CLR_ROLE_SPACE,      /* NAME float *x */
    CLR_ROLE_DECORATION, /* NAME void f(), or float *NAME x */
} clr_role;

clr_role clr_clue_role(const clr_clues *clues, const char *name);

/* Where a function of this name is first defined, as the index of a token; or SIZE_MAX. */
size_t clr_clue_position(const clr_clues *clues, const char *function);

/* The name after the first `kernel void`, or NULL. */
const char *clr_clue_first_kernel(const clr_clues *clues);

/* The dimensions that the kernel, or what it calls, asks its position in. */
unsigned clr_clue_dims(const clr_clues *clues, const char *kernel);

/* "in" or "out" if the kernel plainly only reads or only stores through the pointer. Or "inout". */
const char *clr_clue_access(const clr_clues *clues, const char *kernel, const char *pointer);

/* The channel_type that suits the function with which the image is read or written. */
const char *clr_clue_channel_type(const clr_clues *clues, const char *kernel, const char *image);

/* Whether `word` is one of `words`, in which each has a space on both sides. */
bool clr_word_among(const char *word, const char *words);

#endif
