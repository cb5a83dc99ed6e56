/* The functions that work on numbers. */
#include "records/expr/function.h"
#include "records/expr/number.h"

#include <math.h>
#include <string.h>

/* How many steps the slower functions are charged, against CLR_EXPR_STEPS. */
enum { MATH_STEPS = 8, GCD_STEPS = 64, TEXT_STEPS = 64, ROUND_STEPS = 512, POWER_STEPS = 4096 };

static const char spaces[] = " \t\n\v\f\r";

static bool integers(const clr_call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (!clr_value_is_integer(&call->args[i]))
            return clr_call_bad_argument(call, &call->args[i]);
    return true;
}

static bool signed_result(clr_eval *eval, bool negative, uint64_t magnitude, clr_value *result)
{
    if (magnitude > (uint64_t)INT64_MAX + negative)
        return clr_eval_overflow(eval);
    *result = clr_value_int((int64_t)(negative ? 0 - magnitude : magnitude));
    return true;
}

static bool whole_result(clr_eval *eval, double whole, clr_value *result)
{
    if (isnan(whole))
        return clr_eval_fail(eval, "nan has no integer value");
    if (fabs(whole) > 0x1p63)
        return clr_eval_overflow(eval);
    return signed_result(eval, whole < 0, (uint64_t)fabs(whole), result);
}

bool clr_call_abs(const clr_call *call, clr_value *result)
{
    if (call->args->kind != CLR_VALUE_REAL)
        return integers(call) &&
               signed_result(call->eval, false, clr_magnitude(call->args->integer), result);
    *result = clr_value_real(fabs(call->args->real));
    return true;
}

static const char *skip_sign(const char *text, bool *negative)
{
    text += strspn(text, spaces);
    *negative = *text == '-';
    return text + (*text == '-' || *text == '+');
}

static bool read_it_all(const clr_call *call, const char *start, const char *end)
{
    if (end == start || end[strspn(end, spaces)])
        return clr_eval_fail(call->eval, "%s() cannot read '%.*s'", call->function->name,
                             (int)strcspn(call->args->string, "\r\n"), call->args->string);
    return clr_eval_spend(call->eval, TEXT_STEPS + call->args->count);
}

bool clr_call_int(const clr_call *call, clr_value *result)
{
    const clr_value *arg = call->args;
    if (arg->kind == CLR_VALUE_REAL)
        return whole_result(call->eval, call->function->real(arg->real), result);
    if (arg->kind == CLR_VALUE_STRING && call->function->real == trunc) {
        bool negative, overflow;
        uint64_t magnitude;
        const char *start = skip_sign(arg->string, &negative);
        const char *end = clr_digits_scan(start, 10, &magnitude, &overflow);
        return read_it_all(call, start, end) &&
               signed_result(call->eval, negative, overflow ? UINT64_MAX : magnitude, result);
    }
    if (!integers(call))
        return false;
    *result = clr_value_int(arg->integer);
    return true;
}

static const char *scan_special(const char *text, double *real)
{
    static const char *const words[] = {"infinity", "inf", "nan"};
    for (size_t i = 0; i < CLR_COUNT(words); i++) {
        size_t size = 0;
        while (words[i][size] && (text[size] | 0x20) == words[i][size])
            size++;
        if (!words[i][size]) {
            *real = *words[i] == 'n' ? NAN : INFINITY;
            return text + size;
        }
    }
    return clr_real_scan(text, real);
}

bool clr_call_float(const clr_call *call, clr_value *result)
{
    double real;
    if (call->args->kind == CLR_VALUE_STRING) {
        bool negative;
        const char *start = skip_sign(call->args->string, &negative);
        if (!read_it_all(call, start, scan_special(start, &real)))
            return false;
        real = negative ? -real : real;
    } else if (!clr_value_number(call->args, &real)) {
        return clr_call_bad_argument(call, call->args);
    }
    *result = clr_value_real(real);
    return true;
}

static bool round_integer(clr_eval *eval, int64_t value, int64_t decimals, clr_value *result)
{
    enum { MAX_DIGITS = 19 };
    if (decimals < -MAX_DIGITS)
        return signed_result(eval, false, 0, result);
    uint64_t unit = 1;
    for (; decimals < 0; decimals++)
        unit *= 10;
    uint64_t units = clr_magnitude(value) / unit, rest = clr_magnitude(value) % unit;
    units += rest > unit - rest || (rest == unit - rest && units % 2);
    return signed_result(eval, value < 0, units * unit, result);
}

bool clr_call_round(const clr_call *call, clr_value *result)
{
    const clr_value *arg = call->args;
    bool to_whole = call->count == 1 || arg[1].kind == CLR_VALUE_NONE;
    if (!to_whole && !clr_value_is_integer(&arg[1]))
        return clr_call_bad_argument(call, &arg[1]);
    if (clr_value_is_integer(arg))
        return round_integer(call->eval, arg->integer, to_whole ? 0 : arg[1].integer, result);
    if (arg->kind != CLR_VALUE_REAL)
        return clr_call_bad_argument(call, arg);
    if (to_whole) {
        bool tie = fabs(arg->real - trunc(arg->real)) == 0.5;
        return whole_result(call->eval, tie ? 2 * round(arg->real / 2) : round(arg->real), result);
    }
    *result = clr_value_real(clr_real_round(arg->real, arg[1].integer));
    if (isinf(result->real) && !isinf(arg->real))
        return clr_eval_fail(call->eval, "the result overflows a float");
    return clr_eval_spend(call->eval, ROUND_STEPS);
}

/* By doubling, since 32-bit targets have no wider product. The modulus is at most 2^63. */
static uint64_t multiply_modulo(uint64_t a, uint64_t b, uint64_t modulus)
{
    uint64_t product = 0;
    if (!__builtin_mul_overflow(a, b, &product))
        return product % modulus;
    for (product = 0; b; b >>= 1) {
        product += b & 1 ? a : 0;
        product -= product >= modulus ? modulus : 0;
        a = 2 * a - (2 * a >= modulus ? modulus : 0);
    }
    return product;
}

bool clr_call_pow(const clr_call *call, clr_value *result)
{
    const clr_value *args = call->args;
    if (call->count == 2 || args[2].kind == CLR_VALUE_NONE)
        return clr_eval_binary(call->eval, CLR_POWER, &args[0], &args[1], result);
    if (!integers(call))
        return false;
    uint64_t modulus = clr_magnitude(args[2].integer);
    if (!modulus || args[1].integer < 0)
        return clr_eval_fail(call->eval,
                             "pow() needs a modulus other than 0 and an exponent from 0");
    uint64_t base = clr_magnitude(args[0].integer) % modulus, power = 1 % modulus;
    base = args[0].integer < 0 ? (modulus - base) % modulus : base;
    for (int64_t exponent = args[1].integer; exponent; exponent >>= 1) {
        power = exponent & 1 ? multiply_modulo(power, base, modulus) : power;
        base = multiply_modulo(base, base, modulus);
    }
    bool negative = args[2].integer < 0 && power;
    return clr_eval_spend(call->eval, POWER_STEPS) &&
           signed_result(call->eval, negative, negative ? modulus - power : power, result);
}

/* -(-a // b), and for round_up that times b. */
bool clr_call_ceil_div(const clr_call *call, clr_value *result)
{
    clr_eval *eval = call->eval;
    return clr_eval_unary(eval, '-', &call->args[0], result) &&
           clr_eval_binary(eval, CLR_FLOOR_DIVIDE, result, &call->args[1], result) &&
           clr_eval_unary(eval, '-', result, result) &&
           (!call->function->variant ||
            clr_eval_binary(eval, CLR_MULTIPLY, result, &call->args[1], result));
}

bool clr_call_gcd(const clr_call *call, clr_value *result)
{
    if (!integers(call))
        return false;
    uint64_t a = clr_magnitude(call->args[0].integer), b = clr_magnitude(call->args[1].integer);
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return clr_eval_spend(call->eval, GCD_STEPS) && signed_result(call->eval, false, a, result);
}

bool clr_call_math(const clr_call *call, clr_value *result)
{
    double x;
    if (!clr_value_number(call->args, &x))
        return clr_call_bad_argument(call, call->args);
    double y = call->function->real(x);
    if ((isnan(y) && !isnan(x)) || (isinf(y) && isfinite(x)))
        return clr_eval_fail(call->eval, "%s() has no finite result", call->function->name);
    *result = clr_value_real(y);
    return clr_eval_spend(call->eval, MATH_STEPS);
}
