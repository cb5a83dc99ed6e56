/* Python's operators, except that integers have 64 bits and overflow is an error. */
#include "records/expr/function.h"

#include <math.h>

static const char *const spellings[] = {"+",  "-",  "*",  "/", "//", "%",
                                        "**", "<<", ">>", "&", "|",  "^"};

bool clr_eval_overflow(clr_eval *eval)
{
    return clr_eval_fail(eval, "the result overflows a 64-bit integer");
}

static bool divides(clr_operator op)
{
    return op == CLR_DIVIDE || op == CLR_FLOOR_DIVIDE || op == CLR_MODULO;
}

/* Rounded once: converting large operands first would round three times. */
static double divide_exactly(int64_t a, int64_t b)
{
    uint64_t dividend = clr_magnitude(a), divisor = clr_magnitude(b);
    if (!a || !((dividend | divisor) >> 53))
        return (double)a / (double)b;
    uint64_t quotient = dividend / divisor, rest = dividend % divisor;
    int exponent = 0;
    for (; !(quotient >> 55); exponent--) {
        rest *= 2;
        quotient = 2 * quotient + (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    double real = ldexp((double)(quotient | (rest != 0)), exponent);
    return (a < 0) != (b < 0) ? -real : real;
}

static bool integer_power(int64_t base, int64_t exponent, int64_t *power)
{
    *power = 1;
    if (base >= -1 && base <= 1 && exponent > 2)
        exponent = 2 - exponent % 2;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1 && __builtin_mul_overflow(*power, base, power))
            return false;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return false;
    }
    return true;
}

/* False on overflow. Divisors are not zero; shifts and exponents are not negative. */
static bool integer_binary(clr_operator op, int64_t a, int64_t b, int64_t *result)
{
    switch (op) {
    case CLR_FLOOR_DIVIDE:
        if (b == -1)
            return !__builtin_sub_overflow(0, a, result);
        *result = a / b - (a % b != 0 && (a < 0) != (b < 0));
        return true;
    case CLR_MODULO:
        *result = b == -1 ? 0 : a % b;
        *result += *result != 0 && (a < 0) != (b < 0) ? b : 0;
        return true;
    case CLR_POWER:
        return integer_power(a, b, result);
    case CLR_SHIFT_LEFT:
        *result = b < 64 ? (int64_t)((uint64_t)a << b) : 0;
        return !a || (b < 64 && *result >> b == a);
    case CLR_SHIFT_RIGHT:
        *result = a >> (b < 64 ? b : 63);
        return true;
    case CLR_BIT_AND:
        *result = a & b;
        return true;
    case CLR_BIT_OR:
        *result = a | b;
        return true;
    case CLR_BIT_XOR:
        *result = a ^ b;
        return true;
    default:
        return clr_quick_binary(op, a, b, result);
    }
}

/* The remainder takes the divisor's sign, and the quotient is made to agree with it. */
static double real_floor_divide(double a, double b, bool want_remainder)
{
    double rest =
        a >= 0 && a < 0x1p32 && b >= 1 && b < 0x1p32 && (uint32_t)a == a && (uint32_t)b == b
            ? (uint32_t)a % (uint32_t)b
            : fmod(a, b);
    bool wraps = rest != 0 && (rest < 0) != (b < 0);
    if (want_remainder)
        return rest == 0 ? copysign(0, b) : wraps ? rest + b : rest;
    double quotient = (a - rest) / b - wraps;
    if (quotient == 0)
        return copysign(0, a / b);
    double whole = floor(quotient);
    return quotient - whole > 0.5 ? whole + 1 : whole;
}

static bool real_binary(clr_eval *eval, clr_operator op, double a, double b, clr_value *result)
{
    double real;
    if (op == CLR_POWER) {
        if (a == 0 && b < 0 && isfinite(b))
            return clr_eval_fail(eval, "division by zero");
        if (a < 0 && isfinite(a) && isfinite(b) && b != floor(b))
            return clr_eval_fail(eval, "a negative number has no real fractional power");
        real = pow(a, b);
    } else if (op == CLR_FLOOR_DIVIDE || op == CLR_MODULO) {
        /* fmod takes a step for each bit between the two exponents. */
        if (fabs(a) > 0x1p64 * fabs(b) && !clr_eval_spend(eval, 1024))
            return false;
        real = real_floor_divide(a, b, op == CLR_MODULO);
    } else {
        real = op == CLR_ADD        ? a + b
               : op == CLR_SUBTRACT ? a - b
               : op == CLR_MULTIPLY ? a * b
                                    : a / b;
    }
    if (!isfinite(real) && isfinite(a) && isfinite(b))
        return clr_eval_fail(eval, "the result overflows a float");
    *result = clr_value_real(real);
    return true;
}

static bool is_sequence(const clr_value *value)
{
    return value->kind == CLR_VALUE_STRING || value->kind == CLR_VALUE_LIST;
}

bool clr_eval_binary(clr_eval *eval, clr_operator op, const clr_value *a, const clr_value *b,
                     clr_value *result)
{
    if (clr_value_is_integer(a) && clr_value_is_integer(b) &&
        !(op == CLR_POWER && b->integer < 0)) {
        if (divides(op) && !b->integer)
            return clr_eval_fail(eval, "division by zero");
        if ((op == CLR_SHIFT_LEFT || op == CLR_SHIFT_RIGHT) && b->integer < 0)
            return clr_eval_fail(eval, "negative shift count");
        int64_t integer;
        if (op == CLR_DIVIDE)
            *result = clr_value_real(divide_exactly(a->integer, b->integer));
        else if (!integer_binary(op, a->integer, b->integer, &integer))
            return clr_eval_overflow(eval);
        else if (op >= CLR_BIT_AND && a->kind == CLR_VALUE_BOOL && b->kind == CLR_VALUE_BOOL)
            *result = clr_value_bool(integer);
        else
            *result = clr_value_int(integer);
        return true;
    }
    double x, y;
    if (op <= CLR_POWER && clr_value_number(a, &x) && clr_value_number(b, &y))
        return divides(op) && y == 0 ? clr_eval_fail(eval, "division by zero")
                                     : real_binary(eval, op, x, y, result);
    if (op == CLR_ADD && is_sequence(a) && a->kind == b->kind)
        return clr_eval_join(eval, a, b, result);
    if (op == CLR_MULTIPLY && is_sequence(a) && clr_value_is_integer(b))
        return clr_eval_repeat(eval, a, b->integer, result);
    if (op == CLR_MULTIPLY && is_sequence(b) && clr_value_is_integer(a))
        return clr_eval_repeat(eval, b, a->integer, result);
    return clr_eval_fail(eval, "'%s' cannot take %s and %s", spellings[op], clr_value_type_name(a),
                         clr_value_type_name(b));
}

bool clr_eval_unary(clr_eval *eval, char sign, const clr_value *a, clr_value *result)
{
    if (a->kind == CLR_VALUE_REAL && sign != '~') {
        *result = clr_value_real(sign == '-' ? -a->real : a->real);
        return true;
    }
    if (!clr_value_is_integer(a))
        return clr_eval_fail(eval, "'%c' cannot take %s", sign, clr_value_type_name(a));
    if (sign == '-' && a->integer == INT64_MIN)
        return clr_eval_overflow(eval);
    *result = clr_value_int(sign == '-' ? -a->integer : sign == '~' ? ~a->integer : a->integer);
    return true;
}

bool clr_eval_relation(clr_eval *eval, unsigned relation, const clr_value *a, const clr_value *b,
                       bool *holds)
{
    if (relation >= CLR_RELATION_IN) {
        if (relation & CLR_RELATION_IS)
            *holds = a->kind == b->kind && clr_value_equal(a, b);
        else if (!clr_eval_contains(eval, b, a, holds))
            return false;
        *holds = *holds != ((relation & CLR_RELATION_NOT) != 0);
        return true;
    }
    uint64_t weight = 0;
    if (is_sequence(a) && !clr_eval_weigh(eval, a, &weight))
        return false;
    clr_order order = clr_value_order(a, b);
    bool ordering = relation != CLR_ORDER_EQUAL && relation != CLR_NOT_EQUAL;
    if (ordering && (order == CLR_ORDER_UNLIKE || a->kind == CLR_VALUE_NONE))
        return clr_eval_fail(eval, "%s and %s cannot be put in order", clr_value_type_name(a),
                             clr_value_type_name(b));
    *holds = (relation & order) != 0;
    return true;
}
