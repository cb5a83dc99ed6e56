/*
 * The expression language of specs: sizes, constraints and value lists, with Python's syntax and
 * results. An expression is compiled once and then evaluated against an array of variable values
 * (*slots*). A compiled expression is immutable, so threads can share it. Expressions come from
 * users' files and from stores, so their size, time and memory are all limited.
 */
#ifndef CLR_RECORDS_EXPR_EXPR_H
#define CLR_RECORDS_EXPR_EXPR_H

#include "records/expr/value.h"

typedef struct clr_expr clr_expr;

/* Past one of these limits, or those of value.h, an expression is refused. */
enum {
    CLR_EXPR_TEXT_BYTES = 1 << 16,
    CLR_EXPR_BRACKETS = 50,           /* inside each other */
    CLR_EXPR_HEIGHT = 250,            /* operators applied to each other's results */
    CLR_EXPR_LOOPS = 16,              /* `for` clauses inside each other */
    CLR_EXPR_STEPS = 1 << 24,         /* of one evaluation: operators run and items visited */
    CLR_EXPR_SCRATCH_BYTES = 80 << 20 /* of one evaluation */
};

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

/* The same without an error, adding the work done to *steps, for callers with a budget. */
CLR_CHECKED clrec_status clr_expr_eval_counted(const clr_expr *expr, const clr_value *slots,
                                               clr_arena *scratch, clr_value *result,
                                               uint64_t *steps);

const char *clr_expr_text(const clr_expr *expr);

/* The slots that the expression reads, each once. */
size_t clr_expr_slots(const clr_expr *expr, const size_t **slots);

/* How many terms the outermost `and` joins; 1 if the expression is something else. */
size_t clr_expr_term_count(const clr_expr *expr);

/* The `and` of `count` of those terms. It keeps the whole text, and needs `expr` to live on. */
CLR_CHECKED clrec_status clr_expr_terms(const clr_expr *expr, size_t first, size_t count,
                                        clr_arena *arena, const clr_expr **part,
                                        clrec_error *error);

/*
 * A quicker expression with the same results, for as long as only the first `free_count` of `slots`
 * change. It needs `expr` and the other slots' values to live on.
 */
CLR_CHECKED clrec_status clr_expr_specialize(const clr_expr *expr, const clr_value *slots,
                                             size_t free_count, clr_arena *arena,
                                             const clr_expr **specialized, clrec_error *error);

#endif
