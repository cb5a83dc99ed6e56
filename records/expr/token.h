/*
 * The tokenizer of expressions: it gives the parser one literal, name or symbol at a time. A token
 * points into the text, which must outlive it. Private to this folder.
 */
#ifndef CLR_RECORDS_EXPR_TOKEN_H
#define CLR_RECORDS_EXPR_TOKEN_H

#include "records/expr/value.h"

typedef enum clr_token_kind {
    CLR_TOKEN_END,
    CLR_TOKEN_LITERAL,
    CLR_TOKEN_NAME,  /* with its dots */
    CLR_TOKEN_SYMBOL /* punctuation or a keyword */
} clr_token_kind;

typedef struct clr_token {
    clr_token_kind kind;
    const char *start;
    size_t size;
    clr_value value; /* LITERAL */
} clr_token;

/* Replaces the token with the one after it. On failure `start` says where. */
CLR_CHECKED clrec_status clr_token_next(clr_token *token, clr_arena *arena, clrec_error *error);

bool clr_token_is(const clr_token *token, const char *spelling);

#endif
