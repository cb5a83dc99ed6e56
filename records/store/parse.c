#include "records/store/parse.h"

#include "records/base/text.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 256, LARGEST_EXPONENT = 100000 };

typedef struct parser {
    const char *at, *end;
    clr_text stack; /* the keys of the open members, each with its NUL, then the current token */
    bool no_memory;
} parser;

static bool take(parser *p, char c)
{
    bool found = p->at < p->end && *p->at == c;
    p->at += found;
    return found;
}

static void skip_space(parser *p)
{
    const char *at = p->at;
    while (at < p->end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    p->at = at;
}

static bool take_token(parser *p, char c)
{
    skip_space(p);
    return take(p, c);
}

static json_t *made(parser *p, json_t *value)
{
    p->no_memory |= !value;
    return value;
}

static bool take_hex(parser *p, uint32_t *unit)
{
    char digits[5] = "";
    if (p->end - p->at < 4)
        return false;
    memcpy(digits, p->at, 4);
    p->at += 4;
    *unit = (uint32_t)strtoul(digits, NULL, 16);
    return strspn(digits, "0123456789abcdefABCDEF") == 4;
}

/* After a backslash. A lone surrogate gives bad UTF-8, which push_string refuses. */
static bool push_escape(parser *p)
{
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t i = 0; letters[i]; i++) {
        if (take(p, letters[i])) {
            clr_text_append(&p->stack, &meanings[i], 1);
            return true;
        }
    }
    uint32_t point, low;
    if (!take(p, 'u') || !take_hex(p, &point) || !point)
        return false;
    if (point >> 10 == 0xD800 >> 10) {
        if (!take(p, '\\') || !take(p, 'u') || !take_hex(p, &low) || low >> 10 != 0xDC00 >> 10)
            return false;
        point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
    }
    static const unsigned char leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
    unsigned char bytes[4];
    for (size_t i = size; --i > 0; point >>= 6)
        bytes[i] = (unsigned char)(0x80 | (point & 0x3F));
    bytes[0] = (unsigned char)(leads[size] | point);
    clr_text_append(&p->stack, bytes, size);
    return true;
}

static bool is_utf8(parser *p, const char *text, size_t size)
{
    clr_text clean = {0};
    clr_text_append_utf8(&clean, text, size);
    p->no_memory |= clean.failed;
    bool same = !clean.failed && clean.size == size && memcmp(clean.data, text, size) == 0;
    clr_text_free(&clean);
    return same;
}

static uint64_t in_each_byte(unsigned char byte)
{
    return UINT64_C(0x0101010101010101) * byte;
}

/* Where the characters that stand for themselves end. Sources are long, so it takes 8 at a time. */
static const char *end_of_plain(const char *at, const char *end, bool *ascii)
{
    for (uint64_t word; (size_t)(end - at) >= sizeof word; at += sizeof word) {
        memcpy(&word, at, sizeof word);
        /* Sets the top bit of a byte that is no ASCII, a control, a quote or a backslash. */
        uint64_t marks = word | (word - in_each_byte(' ')) |
                         ((word ^ in_each_byte('"')) - in_each_byte(1)) |
                         ((word ^ in_each_byte('\\')) - in_each_byte(1));
        if (marks & in_each_byte(0x80))
            break;
    }
    for (; at < end && *at != '"' && *at != '\\' && (unsigned char)*at >= ' '; at++)
        *ascii &= (unsigned char)*at < 0x80;
    return at;
}

/* After the opening quote. Pushes the string and a NUL. */
static bool push_string(parser *p)
{
    size_t start = p->stack.size;
    bool ascii = true;
    for (;;) {
        const char *run = p->at;
        p->at = end_of_plain(run, p->end, &ascii);
        clr_text_append(&p->stack, run, (size_t)(p->at - run));
        if (take(p, '"'))
            break;
        if (!take(p, '\\'))
            return false;
        ascii &= p->at == p->end || *p->at != 'u';
        if (!push_escape(p))
            return false;
    }
    clr_text_append(&p->stack, "", 1);
    return !p->stack.failed &&
           (ascii || is_utf8(p, p->stack.data + start, p->stack.size - start - 1));
}

/* Returns their number. *value saturates. */
static size_t take_digits(parser *p, uint64_t *value)
{
    const char *first = p->at;
    for (*value = 0; p->at < p->end && *p->at >= '0' && *p->at <= '9'; p->at++)
        *value = *value >= UINT64_MAX / 10 ? UINT64_MAX : 10 * *value + (uint64_t)(*p->at - '0');
    return (size_t)(p->at - first);
}

/* strtod gets the digits without their point, which is all that it reads by the locale. */
static json_t *parse_real(parser *p, const char *start)
{
    size_t token = p->stack.size, decimals = 0;
    uint64_t exponent = 0, ignored;
    clr_text_append(&p->stack, start, (size_t)(p->at - start));
    if (take(p, '.')) {
        decimals = take_digits(p, &ignored);
        if (!decimals)
            return NULL;
        clr_text_append(&p->stack, p->at - decimals, decimals);
    }
    bool negative = false;
    if (take(p, 'e') || take(p, 'E')) {
        negative = !take(p, '+') && take(p, '-');
        if (!take_digits(p, &exponent) || exponent > LARGEST_EXPONENT)
            return NULL;
    }
    clr_text_printf(&p->stack, "e%lld",
                    (negative ? -(long long)exponent : (long long)exponent) - (long long)decimals);
    if (p->stack.failed)
        return NULL;
    double real = strtod(p->stack.data + token, NULL);
    p->stack.size = token;
    return isfinite(real) ? made(p, json_real(real)) : NULL;
}

static json_t *parse_number(parser *p)
{
    const char *start = p->at;
    bool negative = take(p, '-');
    uint64_t size;
    size_t digits = take_digits(p, &size);
    if (!digits || (digits > 1 && start[negative] == '0'))
        return NULL;
    if (p->at < p->end && (*p->at == '.' || *p->at == 'e' || *p->at == 'E'))
        return parse_real(p, start);
    if (size > (uint64_t)INT64_MAX + negative)
        return NULL;
    return made(p, json_integer((json_int_t)(negative ? 0 - size : size)));
}

static json_t *parse_value(parser *p, unsigned depth);

static bool parse_member(parser *p, json_t *object, unsigned depth)
{
    size_t key = p->stack.size, count = json_object_size(object);
    if (!take_token(p, '"') || !push_string(p) || !take_token(p, ':'))
        return false;
    json_t *value = parse_value(p, depth);
    if (!value)
        return false;
    p->no_memory |= json_object_set_new_nocheck(object, p->stack.data + key, value) != 0;
    p->stack.size = key;
    return json_object_size(object) > count;
}

static bool parse_item(parser *p, json_t *array, unsigned depth)
{
    json_t *value = parse_value(p, depth);
    p->no_memory |= value && json_array_append_new(array, value) != 0;
    return value && !p->no_memory;
}

/* After the opening bracket. */
static json_t *parse_container(parser *p, char closing, unsigned depth)
{
    json_t *container = made(p, closing == '}' ? json_object() : json_array());
    if (!container || take_token(p, closing))
        return container;
    while ((closing == '}' ? parse_member : parse_item)(p, container, depth)) {
        if (take_token(p, closing))
            return container;
        if (!take(p, ','))
            break;
    }
    json_decref(container);
    return NULL;
}

static bool take_word(parser *p, const char *word)
{
    size_t size = strlen(word);
    bool found = (size_t)(p->end - p->at) >= size && memcmp(p->at, word, size) == 0;
    p->at += found ? size : 0;
    return found;
}

static json_t *parse_value(parser *p, unsigned depth)
{
    skip_space(p);
    if (depth > DEEPEST)
        return NULL;
    if (take(p, '{'))
        return parse_container(p, '}', depth + 1);
    if (take(p, '['))
        return parse_container(p, ']', depth + 1);
    if (take(p, '"')) {
        size_t token = p->stack.size;
        if (!push_string(p))
            return NULL;
        size_t size = p->stack.size - token - 1;
        p->stack.size = token;
        return made(p, json_stringn_nocheck(p->stack.data + token, size));
    }
    if (take_word(p, "true"))
        return json_true();
    if (take_word(p, "false"))
        return json_false();
    return take_word(p, "null") ? json_null() : parse_number(p);
}

clrec_status clr_json_parse(const char *text, size_t size, json_t **value, size_t *end)
{
    parser p = {.at = text, .end = text + size};
    *value = parse_value(&p, 0);
    if (end) {
        *end = (size_t)(p.at - text);
    } else {
        skip_space(&p);
        if (p.at < p.end) {
            json_decref(*value);
            *value = NULL;
        }
    }
    bool no_memory = p.no_memory || p.stack.failed;
    clr_text_free(&p.stack);
    return *value ? CLREC_OK : no_memory ? CLREC_NO_MEMORY : CLREC_DAMAGED;
}
