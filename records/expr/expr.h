/* Expressions in Python's syntax and with its results. Compiled ones can be shared by threads. */
#ifndef CLR_EXPR_EXPR_H
#define CLR_EXPR_EXPR_H

#include "records/expr/value.h"

typedef struct clr_expr clr_expr;

/* Gives each variable its slot: its index in the values that clr_expr_eval is given. */
typedef struct clr_scope {
    /* `name` may be dotted, as "hw.device.type". For an unknown one, fills the error. */
    clrec_status (*resolve)(void *context, const char *name, size_t *slot, clrec_error *error);
    void *context;
} clr_scope;

/* The expression lives in the arena. The error quotes the text and gives the column. */
CLR_CHECKED clrec_status clr_expr_compile(const char *text, const clr_scope *scope,
                                          clr_arena *arena, const clr_expr **expr,
                                          clrec_error *error);

/* An expression that gives this JSON value; a string is taken as it is, not parsed. */
CLR_CHECKED clrec_status clr_expr_constant(const json_t *value, clr_arena *arena,
                                           const clr_expr **expr, clrec_error *error);

/*
 * Only strings and lists that are computed use `scratch`. A failure is CLREC_BAD_INPUT, and names
 * the expression and its variables' values; with a NULL error it is as cheap as a success.
 */
CLR_CHECKED clrec_status clr_expr_eval(const clr_expr *expr, const clr_value *slots,
                                       clr_arena *scratch, clr_value *result, clrec_error *error);

const char *clr_expr_text(const clr_expr *expr);

/* The slots that the expression reads, each once. */
size_t clr_expr_slots(const clr_expr *expr, const size_t **slots);

#endif
