/* The locale only chooses the decimal point, so strtod is given none and printf's is skipped. */
#include "records/expr/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* No double's rounding depends on more than 768 digits, and on whether any others follow. */
enum { DECIDING_DIGITS = 780, ROUND_TRIP_DIGITS = 17, HUGE_EXPONENT = 100000000 };

static unsigned digit_value(char c)
{
    if (c >= '0' && c <= '9')
        return (unsigned)(c - '0');
    unsigned letter = (unsigned)(c | 0x20) - 'a';
    return letter < 6 ? letter + 10 : 16;
}

const char *clr_digits_scan(const char *text, unsigned base, uint64_t *value, bool *overflow)
{
    *value = 0;
    *overflow = false;
    while (digit_value(*text) < base) {
        *overflow |= __builtin_mul_overflow(*value, base, value);
        *overflow |= __builtin_add_overflow(*value, digit_value(*text), value);
        text += text[1] == '_' && digit_value(text[2]) < base ? 2 : 1;
    }
    return text;
}

typedef struct decimal {
    char digits[DECIDING_DIGITS + 32];
    size_t count;
    int64_t exponent;
} decimal;

static const char *take_digits(decimal *number, const char *text, bool fraction)
{
    uint64_t value;
    bool overflow;
    const char *end = clr_digits_scan(text, 10, &value, &overflow);
    for (; text < end; text++) {
        if (*text == '_')
            continue;
        number->exponent -= fraction;
        if (number->count == DECIDING_DIGITS) {
            number->exponent++;
            if (*text != '0')
                number->digits[DECIDING_DIGITS - 1] = '1';
        } else if (number->count || *text != '0') {
            number->digits[number->count++] = *text;
        }
    }
    return end;
}

static double to_real(decimal *number)
{
    if (!number->count)
        return 0;
    snprintf(number->digits + number->count, 32, "e%" PRId64, number->exponent);
    return strtod(number->digits, NULL);
}

const char *clr_real_scan(const char *text, double *real)
{
    decimal number = {0};
    *real = 0;
    if (digit_value(text[*text == '.']) > 9)
        return text;
    text = take_digits(&number, text, false);
    if (*text == '.')
        text = take_digits(&number, text + 1, true);
    if (*text == 'e' || *text == 'E') {
        const char *digits = text + 1 + (text[1] == '-' || text[1] == '+');
        uint64_t power;
        bool overflow;
        const char *end = clr_digits_scan(digits, 10, &power, &overflow);
        if (overflow || power > HUGE_EXPONENT)
            power = HUGE_EXPONENT;
        number.exponent += text[1] == '-' ? -(int64_t)power : (int64_t)power;
        text = end > digits ? end : text;
    }
    *real = to_real(&number);
    return text;
}

/* The magnitude of a finite real, rounded to `count` significant digits. */
static void to_decimal(double real, int count, decimal *number)
{
    char text[DECIDING_DIGITS + 32];
    snprintf(text, sizeof text, "%.*e", count - 1, fabs(real));
    const char *mark = strrchr(text, 'e');
    number->digits[0] = text[0];
    memcpy(number->digits + 1, mark - (count - 1), (size_t)count - 1);
    number->count = (size_t)count;
    number->exponent = strtol(mark + 1, NULL, 10) - (count - 1);
}

static void shortest(double real, decimal *number)
{
    for (int count = 1; count <= ROUND_TRIP_DIGITS; count++) {
        to_decimal(real, count, number);
        double back = to_real(number);
        /* Above a power of two the gap is wider, so the farther neighbour may still read back. */
        if (back < real && number->digits[count - 1] != '9') {
            number->digits[count - 1]++;
            back = to_real(number);
        }
        if (back == real)
            return;
    }
}

void clr_real_print(clr_text *out, double real)
{
    if (signbit(real) && !isnan(real))
        clr_text_add(out, "-");
    if (!isfinite(real)) {
        clr_text_add(out, isnan(real) ? "nan" : "inf");
        return;
    }
    static const char zeros[] = "0000000000000000";
    decimal number;
    shortest(fabs(real), &number);
    const char *digits = number.digits;
    int count = (int)number.count;
    int point = count + (int)number.exponent;
    if (point > 16 || point < -3)
        clr_text_printf(out, "%c%s%.*se%+03d", digits[0], count > 1 ? "." : "", count - 1,
                        digits + 1, point - 1);
    else if (point <= 0)
        clr_text_printf(out, "0.%.*s%.*s", -point, zeros, count, digits);
    else if (point >= count)
        clr_text_printf(out, "%.*s%.*s.0", count, digits, point - count, zeros);
    else
        clr_text_printf(out, "%.*s.%.*s", point, digits, count - point, digits + point);
}

double clr_real_round(double real, int64_t decimals)
{
    enum { SURE_DIGITS = 40, BEYOND_RANGE = 400 };
    if (!isfinite(real) || real == 0 || decimals > BEYOND_RANGE)
        return real;
    if (decimals < -BEYOND_RANGE)
        return copysign(0, real);
    decimal number;
    to_decimal(real, SURE_DIGITS, &number);
    int64_t kept = SURE_DIGITS + number.exponent + decimals;
    if (kept > ROUND_TRIP_DIGITS)
        return real;
    if (kept > 0) {
        to_decimal(real, (int)kept, &number);
    } else {
        number.digits[SURE_DIGITS] = '\0';
        bool half = number.digits[0] == '5' && strspn(number.digits + 1, "0") == SURE_DIGITS - 1;
        bool up = kept == 0 && number.digits[0] >= '5' && !half;
        number = (decimal){.digits = "1", .count = up, .exponent = -decimals};
    }
    return copysign(to_real(&number), real);
}
