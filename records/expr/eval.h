/*
 * The state of one evaluation, and the operations that the evaluator's files share. Private to this
 * folder. A function that fails stores the status and message in the clr_eval and returns false.
 * All work and memory is charged to it, which keeps a hostile expression from hanging the caller.
 */
#ifndef CLR_RECORDS_EXPR_EVAL_H
#define CLR_RECORDS_EXPR_EVAL_H

#include "records/expr/tree.h"

typedef struct clr_eval {
    const clr_value *slots;
    clr_value *locals; /* CLR_EXPR_LOOPS of them, inside a comprehension */
    clr_arena *scratch;
    size_t scratch_bytes;
    uint64_t steps;
    clrec_status status;
    clrec_error *error;
} clr_eval;

#define clr_eval_fail(eval, ...) \
    ((eval)->status = clr_fail((eval)->error, CLREC_BAD_INPUT, __VA_ARGS__), false)

/* eval.c */
bool clr_eval_node(clr_eval *eval, const clr_node *node, clr_value *result);
/*
 * Evaluates a comprehension to a list. Stops after the first item whose truth value is `stop` (0 or
 * 1), as all() and any() do; -1 never stops.
 */
bool clr_eval_comprehension(clr_eval *eval, const clr_node *node, int stop, clr_value *result);

/* operator.c. The result may be one of the operands. */
bool clr_eval_binary(clr_eval *eval, clr_operator op, const clr_value *a, const clr_value *b,
                     clr_value *result);
bool clr_eval_unary(clr_eval *eval, char sign, const clr_value *a, clr_value *result);
bool clr_eval_relation(clr_eval *eval, unsigned relation, const clr_value *a, const clr_value *b,
                       bool *holds);
bool clr_eval_overflow(clr_eval *eval);

/* The common cases on integers. False leaves the rest, errors included, to clr_eval_binary. */
static inline bool clr_quick_binary(clr_operator op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case CLR_ADD:
        return !__builtin_add_overflow(a, b, result);
    case CLR_SUBTRACT:
        return !__builtin_sub_overflow(a, b, result);
    case CLR_MULTIPLY:
        return !__builtin_mul_overflow(a, b, result);
    case CLR_FLOOR_DIVIDE:
    case CLR_MODULO:
        /* Many processors divide 32 bits several times faster than 64. */
        if (!b || ((uint64_t)a | (uint64_t)b) >> 32)
            return false;
        *result = op == CLR_MODULO ? (uint32_t)a % (uint32_t)b : (uint32_t)a / (uint32_t)b;
        return true;
    default:
        return false;
    }
}

/* sequence.c: strings and lists, and the limits on work and memory that they could break. */
bool clr_eval_spend(clr_eval *eval, uint64_t steps);
void *clr_eval_alloc(clr_eval *eval, size_t count, size_t size);
/*
 * Adds the value's weight (its items and string bytes, nested ones included) to *weight, and spends
 * as many steps.
 */
bool clr_eval_weigh(clr_eval *eval, const clr_value *value, uint64_t *weight);
bool clr_eval_check_weight(clr_eval *eval, uint64_t weight);
bool clr_eval_string(clr_eval *eval, const char *bytes, size_t size, clr_value *result);
/* A list as it is, or the list of a string's characters. */
bool clr_eval_items(clr_eval *eval, const clr_value *value, clr_value *list);
bool clr_eval_join(clr_eval *eval, const clr_value *a, const clr_value *b, clr_value *result);
bool clr_eval_repeat(clr_eval *eval, const clr_value *sequence, int64_t times, clr_value *result);
bool clr_eval_index(clr_eval *eval, const clr_value *sequence, const clr_value *index,
                    clr_value *result);
bool clr_eval_contains(clr_eval *eval, const clr_value *sequence, const clr_value *item,
                       bool *found);

#endif
