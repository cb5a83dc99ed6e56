#include "records/expr/token.h"

#include "records/expr/number.h"

#include <math.h>
#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_';
}

bool clr_token_is(const clr_token *token, const char *spelling)
{
    return token->size && *token->start == *spelling && strlen(spelling) == token->size &&
           memcmp(token->start, spelling, token->size) == 0;
}

static clrec_status scan_number(clr_token *token, clrec_error *error)
{
    const char *start = token->start, *digits = start;
    unsigned base = 10;
    if (*start == '0' && is_letter(start[1])) {
        int mark = start[1] | 0x20;
        base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
        digits += base == 10 ? 0 : 2 + (start[2] == '_');
    }
    uint64_t integer;
    bool overflow;
    double real = 0;
    const char *end = clr_digits_scan(digits, base, &integer, &overflow);
    const char *real_end = base == 10 ? clr_real_scan(start, &real) : end;
    if (real_end == digits || is_letter(*real_end) || is_digit(*real_end))
        return clr_fail(error, CLREC_BAD_INPUT,
                        "not a number: write it as in Python, without a suffix");
    token->kind = CLR_TOKEN_LITERAL;
    token->size = (size_t)(real_end - start);
    if (real_end > end) {
        token->value = clr_value_real(real);
        return isinf(real) ? clr_fail(error, CLREC_BAD_INPUT, "the number overflows a float")
                           : CLREC_OK;
    }
    if (overflow || integer > INT64_MAX)
        return clr_fail(error, CLREC_BAD_INPUT, "the number overflows a 64-bit integer");
    if (base == 10 && *start == '0' && integer)
        return clr_fail(error, CLREC_BAD_INPUT, "an integer cannot start with 0; octal is 0o17");
    token->value = clr_value_int((int64_t)integer);
    return CLREC_OK;
}

static size_t encode_utf8(uint32_t point, char *out)
{
    size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i; i--, point >>= 6)
        out[i] = (char)(0x80 | (point & 0x3F));
    out[0] = (char)(size == 1 ? point : point | 0xF00U >> size);
    return size;
}

/* Reads what follows a backslash. Returns the character, or 0 if there is no valid one. */
static uint32_t scan_escape(const char **at)
{
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    const char *letter = strchr(letters, **at);
    if (letter) {
        ++*at;
        return (uint32_t)meanings[letter - letters];
    }
    size_t width = **at == 'x' ? 2 : **at == 'u' ? 4 : **at == 'U' ? 8 : 0;
    size_t size = width ? width : strspn(*at, "01234567");
    if (!size)
        return **at == 'N' || **at == '\n' ? 0 : '\\';
    size = !width && size > 3 ? 3 : size;
    *at += width != 0;
    if (strspn(*at, "0123456789abcdefABCDEF") < size)
        return 0;
    char digits[9] = "";
    memcpy(digits, *at, size);
    *at += size;
    uint64_t point;
    bool overflow;
    clr_digits_scan(digits, width ? 16 : 8, &point, &overflow);
    return point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF) ? 0 : (uint32_t)point;
}

static clrec_status scan_string(clr_token *token, clr_arena *arena, clrec_error *error)
{
    const char *end = token->start + 1;
    for (; *end != *token->start; end += *end == '\\' && end[1] ? 2 : 1)
        if (!*end || *end == '\n')
            return clr_fail(error, CLREC_BAD_INPUT, "the string has no closing quote");
    token->kind = CLR_TOKEN_LITERAL;
    token->size = (size_t)(end + 1 - token->start);
    char *string = clr_arena_alloc(arena, token->size, 1);
    if (!string)
        return clr_fail_memory(error);
    size_t size = 0;
    for (const char *at = token->start + 1; at < end;) {
        if (*at++ != '\\') {
            string[size++] = at[-1];
            continue;
        }
        uint32_t point = scan_escape(&at);
        if (!point)
            return clr_fail(error, CLREC_BAD_INPUT, "the string has a bad escape or a NUL");
        size += encode_utf8(point, string + size);
    }
    token->value = (clr_value){.kind = CLR_VALUE_STRING, .count = size, .string = string};
    return CLREC_OK;
}

static void scan_word(clr_token *token)
{
    static const char *const keywords[] = {"and", "or", "not", "in", "is", "if", "else", "for"};
    const char *end = token->start;
    while (is_letter(*end) || is_digit(*end) || (*end == '.' && is_letter(end[1])))
        end++;
    token->size = (size_t)(end - token->start);
    token->kind = CLR_TOKEN_NAME;
    for (size_t i = 0; i < CLR_COUNT(keywords); i++)
        if (clr_token_is(token, keywords[i]))
            token->kind = CLR_TOKEN_SYMBOL;
    if (clr_token_is(token, "True") || clr_token_is(token, "False")) {
        token->kind = CLR_TOKEN_LITERAL;
        token->value = clr_value_bool(*token->start == 'T');
    } else if (clr_token_is(token, "None")) {
        token->kind = CLR_TOKEN_LITERAL;
    }
}

/* Longer spellings come first. Those with advice come from other languages, and are errors. */
static const struct {
    const char *spelling, *advice;
} symbols[] = {
    {"**", NULL},
    {"//", NULL},
    {"<<", NULL},
    {">>", NULL},
    {"<=", NULL},
    {">=", NULL},
    {"==", NULL},
    {"!=", NULL},
    {"&&", "write 'and'"},
    {"||", "write 'or'"},
    {"!", "write 'not'"},
    {"=", "write '==' to compare"},
    {"?", "write 'a if condition else b'"},
    {":", "slices, dictionaries and lambdas are not supported"},
};

clrec_status clr_token_next(clr_token *token, clr_arena *arena, clrec_error *error)
{
    const char *at = token->start + token->size;
    at += strspn(at, " \t\r\n\f");
    *token = (clr_token){.kind = CLR_TOKEN_END, .start = at};
    if (!*at)
        return CLREC_OK;
    if (is_digit(at[*at == '.']))
        return scan_number(token, error);
    if (*at == '"' || *at == '\'')
        return scan_string(token, arena, error);
    if (is_letter(*at)) {
        scan_word(token);
        return CLREC_OK;
    }
    token->kind = CLR_TOKEN_SYMBOL;
    for (size_t i = 0; i < CLR_COUNT(symbols); i++) {
        token->size = strlen(symbols[i].spelling);
        if (strncmp(at, symbols[i].spelling, token->size) != 0)
            continue;
        if (!symbols[i].advice)
            return CLREC_OK;
        return clr_fail(error, CLREC_BAD_INPUT, "unexpected '%s': %s", symbols[i].spelling,
                        symbols[i].advice);
    }
    token->size = 1;
    if (!strchr("+-*/%&|^~<>()[]{},", *at))
        return clr_fail(error, CLREC_BAD_INPUT, "unexpected character");
    return CLREC_OK;
}
