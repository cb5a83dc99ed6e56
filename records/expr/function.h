/*
 * The built-in functions of expressions, such as min, range and ceil_div. Private to this folder.
 * The parser finds them by name and the evaluator calls them. To add one, add a row to the table in
 * function.c.
 */
#ifndef CLR_RECORDS_EXPR_FUNCTION_H
#define CLR_RECORDS_EXPR_FUNCTION_H

#include "records/expr/eval.h"

typedef struct clr_call {
    clr_eval *eval;
    const struct clr_function *function;
    const clr_value *args;
    size_t count;
} clr_call;

typedef struct clr_function {
    const char *name;
    size_t min_args, max_args;
    bool (*call)(const clr_call *call, clr_value *result);
    int variant;            /* for a `call` that serves several functions */
    double (*real)(double); /* likewise */
} clr_function;

CLR_CHECKED clrec_status clr_function_find(const char *name, const clr_function **function,
                                           clrec_error *error);
CLR_CHECKED clrec_status clr_function_check_count(const clr_function *function, size_t count,
                                                  clrec_error *error);

/* The truth value at which the function stops reading a generator (0 for all, 1 for any), or -1. */
int clr_function_stop(const clr_function *function);

/* Loops and `in` use a range without making its list. */
typedef struct clr_range {
    int64_t start, step;
    uint64_t count;
} clr_range;

bool clr_function_is_range(const clr_function *function);
bool clr_range_make(const clr_call *call, clr_range *range);
bool clr_range_contains(const clr_range *range, const clr_value *value);

static inline clr_value clr_range_at(const clr_range *range, uint64_t index)
{
    return clr_value_int((int64_t)((uint64_t)range->start + index * (uint64_t)range->step));
}

static inline uint64_t clr_magnitude(int64_t value)
{
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* Fails, saying that the function cannot take this argument. */
static inline bool clr_call_bad_argument(const clr_call *call, const clr_value *arg)
{
    return clr_eval_fail(call->eval, "%s() cannot take a value of type %s", call->function->name,
                         clr_value_type_name(arg));
}

/* function_number.c */
bool clr_call_abs(const clr_call *call, clr_value *result);
bool clr_call_int(const clr_call *call, clr_value *result);
bool clr_call_float(const clr_call *call, clr_value *result);
bool clr_call_round(const clr_call *call, clr_value *result);
bool clr_call_pow(const clr_call *call, clr_value *result);
bool clr_call_ceil_div(const clr_call *call, clr_value *result);
bool clr_call_gcd(const clr_call *call, clr_value *result);
bool clr_call_math(const clr_call *call, clr_value *result);

#endif
