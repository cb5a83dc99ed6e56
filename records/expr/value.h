/*
 * The values that expressions compute with: None, booleans, integers, reals, strings and lists,
 * compared and printed as in Python. Shapes and parameters are held in this form too. A value owns
 * nothing and may be copied freely: strings and lists live in an arena, which must outlive it.
 */
#ifndef CLR_RECORDS_EXPR_VALUE_H
#define CLR_RECORDS_EXPR_VALUE_H

#include "records/base/arena.h"
#include "records/base/text.h"

#include <jansson.h>
#include <stdint.h>

enum {
    CLR_VALUE_ITEMS = 1 << 20, /* in a computed value, with inner lists' items and strings' bytes */
    CLR_VALUE_DEPTH = 32       /* lists inside each other */
};

typedef enum clr_value_kind {
    CLR_VALUE_NONE,
    CLR_VALUE_BOOL, /* in `integer`, as 0 or 1 */
    CLR_VALUE_INT,
    CLR_VALUE_REAL,
    CLR_VALUE_STRING,
    CLR_VALUE_LIST
} clr_value_kind;

typedef struct clr_value {
    clr_value_kind kind;
    size_t count; /* a list's items, or a string's bytes */
    union {
        int64_t integer;
        double real;
        const char *string; /* NUL-terminated */
        const struct clr_value *items;
    };
} clr_value;

static inline clr_value clr_value_int(int64_t integer)
{
    return (clr_value){.kind = CLR_VALUE_INT, .integer = integer};
}

static inline clr_value clr_value_bool(bool truth)
{
    return (clr_value){.kind = CLR_VALUE_BOOL, .integer = truth};
}

static inline clr_value clr_value_real(double real)
{
    return (clr_value){.kind = CLR_VALUE_REAL, .real = real};
}

/* As in Python, a bool is an integer too. */
static inline bool clr_value_is_integer(const clr_value *value)
{
    return value->kind == CLR_VALUE_INT || value->kind == CLR_VALUE_BOOL;
}

/* "int", "float", "str" and so on. */
const char *clr_value_type_name(const clr_value *value);

typedef enum clr_order {
    CLR_ORDER_LESS = 1,
    CLR_ORDER_EQUAL = 2,
    CLR_ORDER_GREATER = 4,
    CLR_ORDER_NAN = 8,
    CLR_ORDER_UNLIKE = 16 /* unequal, and of types that Python's < refuses */
} clr_order;

clr_order clr_value_order(const clr_value *a, const clr_value *b);

/* Python's bool() and ==. */
bool clr_value_truth(const clr_value *value);
bool clr_value_equal(const clr_value *a, const clr_value *b);

/* False unless the value is a bool, an int or a real. */
bool clr_value_number(const clr_value *value, double *number);

/* Appends Python's repr(), whatever the locale. */
void clr_value_repr(clr_text *out, const clr_value *value);

/* Copies strings and lists into the arena. An object is CLREC_BAD_INPUT. */
CLR_CHECKED clrec_status clr_value_from_json(const json_t *json, clr_arena *arena, clr_value *value,
                                             clrec_error *error);

/* A new reference, or NULL if memory ran out or the value is not finite. */
json_t *clr_value_to_json(const clr_value *value);

#endif
