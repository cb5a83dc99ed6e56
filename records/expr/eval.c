/* Walks the tree. Its height is bounded, and so therefore is the stack. */
#include "records/expr/function.h"

#include <string.h>

/* Keeps the rarer cases' variables out of clr_eval_node's frame. */
#define OUT_OF_LINE __attribute__((noinline))

enum { ARGS_ON_STACK = 6 };

/*
 * Points to a leaf's value without copying it, or evaluates another node into `room`. NULL on
 * failure.
 */
static inline const clr_value *operand(clr_eval *eval, const clr_node *node, clr_value *room)
{
    if (node->kind == CLR_NODE_SLOT)
        return &eval->slots[node->code];
    if (node->kind == CLR_NODE_CONSTANT)
        return &node->value;
    return clr_eval_node(eval, node, room) ? room : NULL;
}

static inline bool is_true(const clr_value *value)
{
    return value->kind == CLR_VALUE_BOOL ? value->integer != 0 : clr_value_truth(value);
}

static bool eval_children(clr_eval *eval, const clr_node *node, clr_value *values)
{
    for (const clr_node *child = node->first; child; child = child->next)
        if (!clr_eval_node(eval, child, values++))
            return false;
    return true;
}

static bool eval_binary(clr_eval *eval, const clr_node *node, clr_value *result)
{
    clr_value left, right;
    const clr_value *a = operand(eval, node->first, &left);
    const clr_value *b = a ? operand(eval, node->first->next, &right) : NULL;
    if (!b)
        return false;
    int64_t integer;
    if (a->kind != CLR_VALUE_INT || b->kind != CLR_VALUE_INT ||
        !clr_quick_binary((clr_operator)node->code, a->integer, b->integer, &integer))
        return clr_eval_binary(eval, (clr_operator)node->code, a, b, result);
    *result = clr_value_int(integer);
    return true;
}

static bool is_range(const clr_node *node)
{
    return node->kind == CLR_NODE_CALL && clr_function_is_range(node->function);
}

OUT_OF_LINE static bool eval_range(clr_eval *eval, const clr_node *node, clr_range *range)
{
    clr_value args[ARGS_ON_STACK];
    clr_call call = {eval, node->function, args, node->child_count};
    return eval_children(eval, node, args) && clr_range_make(&call, range);
}

OUT_OF_LINE static bool eval_compare(clr_eval *eval, const clr_node *node, clr_value *result)
{
    clr_value rooms[2];
    const clr_value *a = operand(eval, node->first, &rooms[0]);
    if (!a)
        return false;
    bool holds = true;
    unsigned turn = 1;
    for (const clr_node *next = node->first->next; next && holds; next = next->next, turn ^= 1) {
        if (next->relation & CLR_RELATION_IN && !next->next && is_range(next)) {
            clr_range range;
            if (!eval_range(eval, next, &range))
                return false;
            holds = clr_range_contains(&range, a) == (next->relation == CLR_RELATION_IN);
            break;
        }
        const clr_value *b = operand(eval, next, &rooms[turn]);
        if (!b)
            return false;
        if (a->kind == CLR_VALUE_INT && b->kind == CLR_VALUE_INT &&
            next->relation < CLR_RELATION_IN)
            holds = next->relation >> ((a->integer >= b->integer) + (a->integer > b->integer)) & 1;
        else if (!clr_eval_relation(eval, next->relation, a, b, &holds))
            return false;
        a = b;
    }
    *result = clr_value_bool(holds);
    return true;
}

OUT_OF_LINE static bool eval_logic(clr_eval *eval, const clr_node *node, clr_value *result)
{
    /* By count, since clr_expr_terms makes an `and` of a run of siblings. */
    const clr_node *child = node->first;
    for (uint32_t left = node->child_count; left > 1; left--, child = child->next) {
        if (!clr_eval_node(eval, child, result))
            return false;
        if (is_true(result) == (node->kind == CLR_NODE_OR))
            return true;
    }
    return clr_eval_node(eval, child, result);
}

static bool finish_list(clr_eval *eval, const clr_value *items, size_t count, clr_value *result)
{
    uint64_t weight = 0;
    *result = (clr_value){.kind = CLR_VALUE_LIST, .count = count, .items = items};
    return clr_eval_weigh(eval, result, &weight) && clr_eval_check_weight(eval, weight);
}

typedef struct comprehension {
    const clr_node *element;
    clr_value *items;
    size_t count, capacity;
    int stop;
    bool stopped;
} comprehension;

static bool yield_item(clr_eval *eval, comprehension *made)
{
    clr_value item;
    if (!clr_eval_spend(eval, made->element->size) || !clr_eval_node(eval, made->element, &item))
        return false;
    made->stopped = (int)is_true(&item) == made->stop;
    if (made->stop >= 0 && !made->stopped)
        return true;
    if (made->count == made->capacity) {
        if (!clr_eval_check_weight(eval, made->count + 1))
            return false;
        made->capacity = made->capacity ? 4 * made->capacity : 4;
        clr_value *items = clr_eval_alloc(eval, made->capacity, sizeof *items);
        if (!items)
            return false;
        if (made->count)
            memcpy(items, made->items, made->count * sizeof *items);
        made->items = items;
    }
    made->items[made->count++] = item;
    return true;
}

static bool run_clauses(clr_eval *eval, const clr_node *clause, comprehension *made)
{
    clr_value value;
    for (; clause && clause->kind == CLR_NODE_IF; clause = clause->next) {
        if (!clr_eval_spend(eval, clause->size) || !clr_eval_node(eval, clause->first, &value))
            return false;
        if (!is_true(&value))
            return true;
    }
    if (!clause)
        return yield_item(eval, made);
    clr_range range = {0};
    bool lazy = is_range(clause->first);
    if (!clr_eval_spend(eval, clause->size) ||
        !(lazy
              ? eval_range(eval, clause->first, &range)
              : clr_eval_node(eval, clause->first, &value) && clr_eval_items(eval, &value, &value)))
        return false;
    uint64_t count = lazy ? range.count : value.count;
    for (uint64_t i = 0; i < count && !made->stopped; i++) {
        eval->locals[clause->code] = lazy ? clr_range_at(&range, i) : value.items[i];
        if (!run_clauses(eval, clause->next, made))
            return false;
    }
    return true;
}

OUT_OF_LINE static bool eval_outermost(clr_eval *eval, const clr_node *node, int stop,
                                       clr_value *result)
{
    clr_value locals[CLR_EXPR_LOOPS] = {0};
    eval->locals = locals;
    bool done = clr_eval_comprehension(eval, node, stop, result);
    eval->locals = NULL;
    return done;
}

OUT_OF_LINE bool clr_eval_comprehension(clr_eval *eval, const clr_node *node, int stop,
                                        clr_value *result)
{
    if (!eval->locals)
        return eval_outermost(eval, node, stop, result);
    comprehension made = {.element = node->first, .stop = stop};
    return run_clauses(eval, node->first->next, &made) &&
           finish_list(eval, made.items, made.count, result);
}

OUT_OF_LINE static bool eval_call(clr_eval *eval, const clr_node *node, clr_value *result)
{
    clr_value few[ARGS_ON_STACK];
    clr_value *args = few;
    if (node->child_count > ARGS_ON_STACK)
        args = clr_eval_alloc(eval, node->child_count, sizeof *args);
    if (!args)
        return false;
    const clr_node *first = node->first;
    bool generator = node->child_count == 1 && first->kind == CLR_NODE_COMPREHENSION && first->code;
    if (generator ? !clr_eval_comprehension(eval, first, clr_function_stop(node->function), args)
                  : !eval_children(eval, node, args))
        return false;
    clr_call call = {eval, node->function, args, node->child_count};
    return node->function->call(&call, result);
}

OUT_OF_LINE static bool eval_other(clr_eval *eval, const clr_node *node, clr_value *result)
{
    if (node->kind == CLR_NODE_LIST) {
        clr_value *items = clr_eval_alloc(eval, node->child_count, sizeof *items);
        return items && eval_children(eval, node, items) &&
               finish_list(eval, items, node->child_count, result);
    }
    const clr_node *first = node->first, *second = first->next;
    clr_value value, index;
    if (!clr_eval_node(eval, node->kind == CLR_NODE_CHOICE ? second : first, &value))
        return false;
    switch (node->kind) {
    case CLR_NODE_CHOICE:
        return clr_eval_node(eval, is_true(&value) ? first : second->next, result);
    case CLR_NODE_UNARY:
        return clr_eval_unary(eval, (char)node->code, &value, result);
    case CLR_NODE_INDEX:
        return clr_eval_node(eval, second, &index) && clr_eval_index(eval, &value, &index, result);
    default:
        *result = clr_value_bool(!is_true(&value));
        return true;
    }
}

bool clr_eval_node(clr_eval *eval, const clr_node *node, clr_value *result)
{
    switch (node->kind) {
    case CLR_NODE_CONSTANT:
        *result = node->value;
        return true;
    case CLR_NODE_SLOT:
        *result = eval->slots[node->code];
        return true;
    case CLR_NODE_LOCAL:
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only comprehensions hold these. */
        *result = eval->locals[node->code];
        return true;
    case CLR_NODE_BINARY:
        return eval_binary(eval, node, result);
    case CLR_NODE_COMPARE:
        return eval_compare(eval, node, result);
    case CLR_NODE_AND:
    case CLR_NODE_OR:
        return eval_logic(eval, node, result);
    case CLR_NODE_CALL:
        return eval_call(eval, node, result);
    case CLR_NODE_COMPREHENSION:
        return clr_eval_comprehension(eval, node, -1, result);
    default:
        return eval_other(eval, node, result);
    }
}
