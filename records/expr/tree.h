/*
 * The syntax tree of an expression. parse.c builds it, expr.c binds its names, and eval.c and
 * bound.c walk it. Its height is limited (CLR_EXPR_HEIGHT), so they may recurse. Private to this
 * folder.
 */
#ifndef CLR_RECORDS_EXPR_TREE_H
#define CLR_RECORDS_EXPR_TREE_H

#include "records/expr/expr.h"

typedef enum clr_operator {
    CLR_ADD,
    CLR_SUBTRACT,
    CLR_MULTIPLY,
    CLR_DIVIDE,
    CLR_FLOOR_DIVIDE,
    CLR_MODULO,
    CLR_POWER,
    CLR_SHIFT_LEFT,
    CLR_SHIFT_RIGHT,
    CLR_BIT_AND,
    CLR_BIT_OR,
    CLR_BIT_XOR
} clr_operator;

/* A relation is the set of clr_order for which it holds, or one of these. */
enum {
    CLR_NOT_EQUAL = CLR_ORDER_LESS | CLR_ORDER_GREATER | CLR_ORDER_NAN | CLR_ORDER_UNLIKE,
    CLR_RELATION_IN = 32,
    CLR_RELATION_IS = 64,
    CLR_RELATION_NOT = 128 /* with IN or IS */
};

typedef enum clr_node_kind {
    CLR_NODE_CONSTANT,
    CLR_NODE_SLOT,   /* `name` is in the caller's slot `code` */
    CLR_NODE_LOCAL,  /* the variable of the loop number `code` */
    CLR_NODE_BINARY, /* `code` is a clr_operator */
    CLR_NODE_UNARY,  /* `code` is '+', '-' or '~' */
    CLR_NODE_NOT,
    CLR_NODE_AND,     /* two or more children */
    CLR_NODE_OR,      /* likewise */
    CLR_NODE_COMPARE, /* each child after the first has its `relation` to the one before */
    CLR_NODE_CHOICE,  /* the value if true, the condition, the value if false */
    CLR_NODE_LIST,
    CLR_NODE_INDEX,
    CLR_NODE_CALL,
    CLR_NODE_COMPREHENSION, /* the element, then the clauses; `code` is 1 for a generator */
    CLR_NODE_FOR,           /* binds `name` as the local `code` to each item of its child */
    CLR_NODE_IF
} clr_node_kind;

typedef struct clr_node {
    clr_node_kind kind;
    unsigned relation;
    size_t code;
    struct clr_node *first, *next; /* children, and siblings */
    uint32_t child_count;
    uint32_t size, height; /* of the subtree */
    uint32_t offset;       /* in the text */
    union {
        clr_value value;
        const char *name;
        const struct clr_function *function;
    };
} clr_node;

const clr_node *clr_expr_root(const clr_expr *expr);

/* Names are left as CLR_NODE_SLOT, without a slot. The error does not quote the text. */
CLR_CHECKED clrec_status clr_parse_expression(const char *text, clr_arena *arena, clr_node **root,
                                              size_t *error_offset, clrec_error *error);

#endif
