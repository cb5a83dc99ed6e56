/* Interval arithmetic. Each function returns false if it cannot prove a bound. */
#include "records/expr/bound.h"

#include "records/base/random.h"
#include "records/expr/function.h"

#include <string.h>

enum { NODE_STEPS = 3 };

typedef struct analysis {
    clr_eval eval; /* without scratch, so it makes no list */
    const clr_bound *open;
} analysis;

static bool bound_node(analysis *an, const clr_node *node, clr_bound *out);

static int64_t min_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t max_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static uint64_t chain(uint64_t shape, uint64_t next)
{
    return clr_mix(shape * UINT64_C(0x9E3779B97F4A7C15) + next + 1);
}

/* Mixes an operand into a `shape` hash, for results that depend on its whole value. */
static uint64_t mix_operand(uint64_t shape, clr_bound operand)
{
    return chain(chain(shape, operand.shape), (uint64_t)operand.low);
}

static clr_bound between(int64_t low, int64_t high, uint64_t shape)
{
    return (clr_bound){low, high, low == high ? 0 : shape | 1};
}

static bool never_zero(clr_bound a)
{
    return a.low > 0 || a.high < 0;
}

static bool always_zero(clr_bound a)
{
    return a.low == 0 && a.high == 0;
}

/* For operators that are monotonic in each operand, so that the extremes lie at the corners. */
static bool corners(analysis *an, clr_operator op, clr_bound a, clr_bound b, clr_bound *out)
{
    *out = (clr_bound){.low = INT64_MAX, .high = INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        clr_value x = clr_value_int(corner & 1 ? a.high : a.low);
        clr_value y = clr_value_int(corner & 2 ? b.high : b.low), z = clr_value_int(0);
        if (!clr_quick_binary(op, x.integer, y.integer, &z.integer) &&
            !clr_eval_binary(&an->eval, op, &x, &y, &z))
            return false;
        out->low = min_of(out->low, z.integer);
        out->high = max_of(out->high, z.integer);
    }
    return true;
}

static bool bound_binary(analysis *an, clr_operator op, clr_bound a, clr_bound b, clr_bound *out)
{
    bool sum = op == CLR_ADD || op == CLR_SUBTRACT;
    bool monotonic = sum || op == CLR_MULTIPLY || op == CLR_SHIFT_LEFT || op == CLR_SHIFT_RIGHT ||
                     (op == CLR_FLOOR_DIVIDE && never_zero(b)) ||
                     (op == CLR_POWER && a.low > 0 && b.low >= 0);
    if (monotonic || (op != CLR_DIVIDE && op != CLR_POWER && !a.shape && !b.shape)) {
        if (!corners(an, op, a, b, out))
            return false;
    } else if (op == CLR_MODULO && b.low > 0) {
        bool unchanged = a.low >= 0 && a.high < b.low;
        *out = unchanged ? a : (clr_bound){.high = b.high - 1};
    } else {
        return false;
    }
    *out = between(out->low, out->high,
                   sum ? chain(chain(op, a.shape), b.shape) : mix_operand(mix_operand(op, a), b));
    return true;
}

static clr_bound bound_relation(unsigned relation, clr_bound a, clr_bound b)
{
    unsigned possible = (a.low < b.high ? CLR_ORDER_LESS : 0U) |
                        (a.high > b.low ? CLR_ORDER_GREATER : 0U) |
                        (a.low <= b.high && b.low <= a.high ? CLR_ORDER_EQUAL : 0U);
    return between(!(possible & ~relation), (possible & relation) != 0,
                   mix_operand(mix_operand(relation, a), b));
}

/* Bounds `a and b`, or `a or b`, when `a` alone does not decide the result. */
static clr_bound bound_either(bool is_or, clr_bound a, clr_bound b)
{
    if (is_or ? always_zero(a) : never_zero(a))
        return b;
    uint64_t shape = mix_operand(mix_operand(is_or, a), b);
    if (!is_or)
        return between(min_of(0, b.low), max_of(0, b.high), shape);
    return between(min_of(a.low ? a.low : 1, b.low), max_of(a.high, b.high), shape);
}

static bool bound_logic(analysis *an, const clr_node *node, clr_bound *out)
{
    bool is_or = node->kind == CLR_NODE_OR, compare = node->kind == CLR_NODE_COMPARE;
    const clr_node *child = node->first;
    clr_bound previous, next;
    if (!bound_node(an, child, &previous))
        return false;
    *out = compare ? between(1, 1, 0) : previous;
    for (uint32_t i = 1; i < node->child_count && !(is_or ? never_zero(*out) : always_zero(*out));
         i++) {
        child = child->next;
        if ((compare && child->relation >= CLR_RELATION_IN) || !bound_node(an, child, &next))
            return false;
        *out = bound_either(is_or, *out,
                            compare ? bound_relation(child->relation, previous, next) : next);
        previous = next;
    }
    return true;
}

static bool bound_choice(analysis *an, const clr_node *node, clr_bound *out)
{
    const clr_node *test = node->first->next;
    clr_bound condition, a, b;
    if (!bound_node(an, test, &condition))
        return false;
    if (never_zero(condition) || always_zero(condition))
        return bound_node(an, always_zero(condition) ? test->next : node->first, out);
    if (!bound_node(an, node->first, &a) || !bound_node(an, test->next, &b))
        return false;
    *out = between(min_of(a.low, b.low), max_of(a.high, b.high),
                   mix_operand(mix_operand(mix_operand(0, condition), a), b));
    return true;
}

static bool bound_extreme(analysis *an, const clr_node *node, clr_bound *out)
{
    bool is_min = strcmp(node->function->name, "min") == 0;
    if ((!is_min && strcmp(node->function->name, "max") != 0) || node->child_count < 2 ||
        !bound_node(an, node->first, out))
        return false;
    int64_t (*pick)(int64_t, int64_t) = is_min ? min_of : max_of;
    for (const clr_node *child = node->first->next; child; child = child->next) {
        clr_bound next;
        if (!bound_node(an, child, &next))
            return false;
        *out = between(pick(out->low, next.low), pick(out->high, next.high),
                       mix_operand(mix_operand(is_min, *out), next));
    }
    return true;
}

static bool bound_value(const clr_value *value, clr_bound *out)
{
    if (!clr_value_is_integer(value))
        return false;
    *out = (clr_bound){value->integer, value->integer, 0};
    return true;
}

static bool bound_by_kind(analysis *an, const clr_node *node, clr_bound *out)
{
    static const clr_bound zero = {0};
    clr_bound a, b;
    switch (node->kind) {
    case CLR_NODE_CONSTANT:
        return bound_value(&node->value, out);
    case CLR_NODE_SLOT:
        a = an->open[node->code];
        *out = between(a.low, a.high, chain(a.shape, (uint64_t)a.high));
        return a.shape ? a.low <= a.high : bound_value(&an->eval.slots[node->code], out);
    case CLR_NODE_BINARY:
        return bound_node(an, node->first, &a) && bound_node(an, node->first->next, &b) &&
               bound_binary(an, (clr_operator)node->code, a, b, out);
    case CLR_NODE_UNARY:
        return node->code == '-' && bound_node(an, node->first, &a) &&
               bound_binary(an, CLR_SUBTRACT, zero, a, out);
    case CLR_NODE_NOT:
        if (!bound_node(an, node->first, &a))
            return false;
        *out = bound_relation(CLR_ORDER_EQUAL, a, zero);
        return true;
    case CLR_NODE_AND:
    case CLR_NODE_OR:
    case CLR_NODE_COMPARE:
        return bound_logic(an, node, out);
    case CLR_NODE_CHOICE:
        return bound_choice(an, node, out);
    case CLR_NODE_CALL:
        return bound_extreme(an, node, out);
    default:
        return false;
    }
}

static bool reads_open(analysis *an, const clr_node *node)
{
    an->eval.steps++;
    bool reads = node->kind == CLR_NODE_SLOT && an->open[node->code].shape;
    const clr_node *child = node->first;
    for (uint32_t i = 0; i < node->child_count && !reads; i++, child = child->next)
        reads = reads_open(an, child);
    return reads;
}

/* What has no rule here, such as a comparison of strings, may still have a fixed value. */
static bool bound_node(analysis *an, const clr_node *node, clr_bound *out)
{
    an->eval.steps += NODE_STEPS;
    clr_value value;
    return bound_by_kind(an, node, out) ||
           (!reads_open(an, node) && clr_eval_node(&an->eval, node, &value) &&
            bound_value(&value, out));
}

bool clr_expr_bound(const clr_expr *expr, const clr_value *slots, const clr_bound *open,
                    clr_bound *bound, uint64_t *steps)
{
    analysis an = {.eval = {.slots = slots}, .open = open};
    bool known = bound_node(&an, clr_expr_root(expr), bound);
    *steps += an.eval.steps;
    return known;
}
