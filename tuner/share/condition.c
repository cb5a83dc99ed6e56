#include "tuner/share/condition.h"

#include "records/op/source.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 200 };

typedef struct parser {
    const clr_pp_token *at;
    size_t depth;
    bool has_unsigned, has_negative; /* with both, a number may wrap round */
    bool failed;
} parser;

typedef enum binary_op {
    OR,
    AND,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUAL,
    UNEQUAL,
    LESS,
    GREATER,
    AT_MOST,
    AT_LEAST,
    LEFT,
    RIGHT,
    PLUS,
    MINUS,
    TIMES,
    DIVIDE,
    MODULO,
    OP_COUNT
} binary_op;

static const struct {
    const char *text;
    int precedence;
} OPERATORS[OP_COUNT] = {
    [OR] = {"||", 1},     [AND] = {"&&", 2},     [BIT_OR] = {"|", 3},    [BIT_XOR] = {"^", 4},
    [BIT_AND] = {"&", 5}, [EQUAL] = {"==", 6},   [UNEQUAL] = {"!=", 6},  [LESS] = {"<", 7},
    [GREATER] = {">", 7}, [AT_MOST] = {"<=", 7}, [AT_LEAST] = {">=", 7}, [LEFT] = {"<<", 8},
    [RIGHT] = {">>", 8},  [PLUS] = {"+", 9},     [MINUS] = {"-", 9},     [TIMES] = {"*", 10},
    [DIVIDE] = {"/", 10}, [MODULO] = {"%", 10},
};

static bool take(parser *p, const char *text)
{
    bool found = clr_pp_token_is(p->at, text);
    if (found)
        p->at = p->at->next;
    return found;
}

static int64_t give_up(parser *p)
{
    p->failed = true;
    return 0;
}

static int64_t checked(parser *p, int64_t value)
{
    p->has_negative |= value < 0;
    return value < -INT32_MAX || value > INT32_MAX ? give_up(p) : value;
}

static int64_t apply(parser *p, binary_op op, int64_t a, int64_t b)
{
    bool shifts = a >= 0 && b >= 0 && b < 31;
    switch (op) {
    case OR:
        return a || b;
    case AND:
        return a && b;
    case BIT_OR:
        return a | b;
    case BIT_XOR:
        return a ^ b;
    case BIT_AND:
        return a & b;
    case EQUAL:
        return a == b;
    case UNEQUAL:
        return a != b;
    case LESS:
        return a < b;
    case GREATER:
        return a > b;
    case AT_MOST:
        return a <= b;
    case AT_LEAST:
        return a >= b;
    case LEFT:
        return shifts ? a << b : give_up(p);
    case RIGHT:
        return shifts ? a >> b : give_up(p);
    case PLUS:
        return a + b;
    case MINUS:
        return a - b;
    case TIMES:
        return a * b;
    case DIVIDE:
        return b ? a / b : give_up(p);
    default:
        return b ? a % b : give_up(p);
    }
}

static int64_t read_operand(parser *p)
{
    const char *text = p->at ? p->at->text : "";
    if (!p->at || !clr_is_word_char(*text))
        return give_up(p);
    p->at = p->at->next;
    /* Some compilers know these two even here. */
    if (!clr_is_digit(*text))
        return strcmp(text, "true") == 0 || strcmp(text, "false") == 0 ? give_up(p) : 0;
    char *suffix;
    int64_t value = strtoll(text, &suffix, 0);
    p->has_unsigned |= strpbrk(suffix, "uU") != NULL;
    return strlen(suffix) <= 2 && !suffix[strspn(suffix, "uUlL")] ? value : give_up(p);
}

static int64_t read_expression(parser *p);

static int64_t read_unary(parser *p)
{
    if (p->failed || ++p->depth > MAX_DEPTH)
        return give_up(p);
    int64_t value;
    if (take(p, "!")) {
        value = !read_unary(p);
    } else if (take(p, "~")) {
        value = ~read_unary(p);
    } else if (take(p, "-")) {
        value = -read_unary(p);
    } else if (take(p, "+")) {
        value = read_unary(p);
    } else if (take(p, "(")) {
        value = read_expression(p);
        p->failed |= !take(p, ")");
    } else {
        value = read_operand(p);
    }
    p->depth--;
    return checked(p, value);
}

static int64_t read_binary(parser *p, int min_precedence)
{
    int64_t value = read_unary(p);
    while (!p->failed) {
        size_t op = 0;
        while (op < OP_COUNT && !clr_pp_token_is(p->at, OPERATORS[op].text))
            op++;
        if (op == OP_COUNT || OPERATORS[op].precedence < min_precedence)
            break;
        p->at = p->at->next;
        int64_t right = read_binary(p, OPERATORS[op].precedence + 1);
        value = checked(p, apply(p, (binary_op)op, value, right));
    }
    return value;
}

static int64_t read_expression(parser *p)
{
    int64_t value = read_binary(p, 0);
    if (p->failed || !take(p, "?"))
        return value;
    p->depth++;
    int64_t first = read_expression(p);
    p->failed |= !take(p, ":");
    int64_t second = read_expression(p);
    p->depth--;
    return value ? first : second;
}

bool clr_condition_evaluate(const clr_pp_token *tokens, bool *holds)
{
    parser p = {.at = tokens};
    *holds = read_expression(&p) != 0;
    return !p.failed && !p.at && !(p.has_unsigned && p.has_negative);
}
