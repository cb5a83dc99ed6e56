/* What Python cannot check: messages, limits and the C interface. See also test_expressions.py. */
#include "records/expr/expr.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *const names[] = {"a", "zero", "hw.device.type", "hw.sizes"};
static const clr_value sizes[] = {{.kind = CLR_VALUE_INT, .integer = 1024}};
static const clr_value slots[] = {
    {.kind = CLR_VALUE_INT, .integer = 6},
    {.kind = CLR_VALUE_INT},
    {.kind = CLR_VALUE_STRING, .count = 3, .string = "gpu"},
    {.kind = CLR_VALUE_LIST, .count = 1, .items = sizes},
};

static clrec_status resolve(void *context, const char *name, size_t *slot, clrec_error *error)
{
    (void)context;
    for (*slot = 0; *slot < CLR_COUNT(names); ++*slot)
        if (strcmp(names[*slot], name) == 0)
            return CLREC_OK;
    return clr_fail(error, CLREC_BAD_INPUT, "unknown name '%s'", name);
}

static const clr_scope scope = {resolve, NULL};

/* `a` stays free, and has another value while the rest are fixed. */
static void expect_same_when_specialized(const clr_expr *expr, const clr_value *wanted)
{
    const clr_value others[] = {clr_value_int(77), slots[1], slots[2], slots[3]};
    clr_arena arena = {0};
    const clr_expr *specialized;
    clr_value value;
    cr_assert_eq(clr_expr_specialize(expr, others, 1, &arena, &specialized, NULL), CLREC_OK);
    cr_assert_eq(clr_expr_eval(specialized, slots, &arena, &value, NULL), CLREC_OK);
    cr_expect(clr_value_equal(&value, wanted), "%.80s", clr_expr_text(expr));
    clr_arena_free(&arena);
}

/* A result must be `wanted`; an error must contain it. */
static void expect_outcome(const char *text, clrec_status wanted_status, const char *wanted)
{
    clr_arena arena = {0};
    clr_text repr = {0};
    clrec_error error = {0};
    const clr_expr *expr;
    clr_value value;
    clrec_status status = clr_expr_compile(text, &scope, &arena, &expr, &error);
    if (status == CLREC_OK)
        status = clr_expr_eval(expr, slots, &arena, &value, &error);
    cr_expect_eq(status, wanted_status, "%.80s: %s", text, error.message);
    if (status == CLREC_OK)
        expect_same_when_specialized(expr, &value);
    if (status == CLREC_OK) {
        clr_value_repr(&repr, &value);
        cr_expect_str_eq(repr.data, wanted, "%.80s gave %s", text, repr.data);
    } else {
        cr_expect(strstr(error.message, wanted), "%.80s: %s", text, error.message);
    }
    cr_expect_lt(arena.used_bytes, 90U << 20, "%.80s", text);
    clr_text_free(&repr);
    clr_arena_free(&arena);
}

Test(expr, results)
{
    static const char *const cases[][2] = {
        {"hw.device.type == 'gpu' and hw.sizes[0]", "1024"},
        {"1, (2,), ()", "[1, [2], []]"},
        {"a in {2, 6}", "True"},
        {"a is not None and None is None and a is not True", "True"},
        {"[a for a in range(a) if a % 2] + [a]", "[1, 3, 5, 6]"},
        {"[[x * y for x in range(y)] for y in (1, 2)]", "[[0], [0, 2]]"},
        {"any(6 // x for x in [1, 0])", "True"},
        {"10**11 in range(10**12)", "True"},
        {"any(x > 3 for x in range(10**12))", "True"},
        {"len([x for x in range(2**20)])", "1048576"},
        {"zero and 1 // 0", "0"},
        {"round_up(1081, 8), math.ceil(2.5)", "[1088, 3]"},
        {"'float' + str(a - 2)", "'float4'"},
        {"'\\u20ac\\101\\q'", "'\xE2\x82\xAC"
                              "A\\\\q'"},
        {"(-2)**63, -float('Inf')", "[-9223372036854775808, -inf]"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_outcome(cases[i][0], CLREC_OK, cases[i][1]);
}

Test(expr, refusals)
{
    static const char *const cases[][2] = {
        {"a % zero", "\"a % zero\" with a = 6, zero = 0: division by zero"},
        {"a << 61", "\"a << 61\" with a = 6: the result overflows a 64-bit integer"},
        {"a + b", "\"a + b\", column 5: unknown name 'b'"},
        {"a && zero", "column 3: unexpected '&&': write 'and'"},
        {"1 + ceildiv(a, 2)", "column 5: unknown function 'ceildiv'; did you mean 'ceil_div'?"},
        {"abs(1, 2)", "abs() takes 1 argument, not 2"},
        {"(a", "expected ')', but the expression ends"},
        {"", "expected a value"},
        {"1.0f", "without a suffix"},
        {"'abc", "no closing quote"},
        {"a is 6", "write '=='"},
        {"hw.sizes[1]", "index 1 is out of range"},
        {"__import__('os')", "unknown function"},
        {"9**9**9", "overflows"},
        {"1e308 * 10", "overflows a float"},
        {"range(10**12)", "at most 1048576 items"},
        {"[x for x in range(10**12)]", "at most 1048576 items"},
        {"'ab' * 10**12", "at most 1048576 items"},
        {"[[[0] * 1000] * 1000] * 1000", "at most 1048576 items"},
        {"[0 for x in range(10**6) for y in range(10**6) if zero]", "steps"},
        {"[0 for x in range(10**12) for y in []]", "steps"},
        {"[len(list(range(10**6))) for x in range(10**6)]", "MiB"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++)
        expect_outcome(cases[i][0], CLREC_BAD_INPUT, cases[i][1]);
}

Test(expr, long_and_deep_texts)
{
    static const struct {
        const char *piece;
        int times;
        const char *message;
    } cases[] = {
        {"(", 100000, "at most 65536 bytes"}, {"1+", 100000, "at most 65536 bytes"},
        {"(", 60000, "nested more than 50"},  {"abs([", 9000, "nested more than 50"},
        {"a+", 30000, "250 operators"},       {"-", 60000, "250 operators"},
        {"not ", 15000, "250 operators"},     {"a**", 20000, "250 operators"},
        {"a[", 30000, "250 operators"},       {"1 if a else ", 5000, "250 operators"},
    };
    for (size_t i = 0; i < CLR_COUNT(cases); i++) {
        clr_text text = {0};
        for (int n = 0; n < cases[i].times; n++)
            clr_text_add(&text, cases[i].piece);
        clr_text_add(&text, "1");
        expect_outcome(text.data, CLREC_BAD_INPUT, cases[i].message);
        clr_text_free(&text);
    }
}

Test(expr, numbers_need_no_scratch)
{
    clr_arena arena = {0}, scratch = {0};
    const clr_expr *expr;
    clr_value value;
    const char *text = "a in [2, 2 * 3] and a in range(9) and max(a, 2) / 4 < round_up(a, 4)";
    cr_assert_eq(clr_expr_compile(text, &scope, &arena, &expr, NULL), CLREC_OK);
    cr_assert_eq(clr_expr_eval(expr, slots, &scratch, &value, NULL), CLREC_OK);
    cr_assert(clr_value_truth(&value));
    cr_assert_null(scratch.newest);
    clr_arena_free(&arena);
}

Test(expr, terms_read_only_their_own_slots)
{
    clr_arena arena = {0};
    const clr_expr *expr, *part;
    const size_t *read;
    clr_value value;
    cr_assert_eq(clr_expr_compile("hw.sizes and a and a + 1 and zero", &scope, &arena, &expr, NULL),
                 CLREC_OK);
    cr_assert_eq(clr_expr_term_count(expr), 4);
    cr_assert_eq(clr_expr_slots(expr, &read), 3);
    cr_assert_eq(clr_expr_terms(expr, 1, 2, &arena, &part, NULL), CLREC_OK);
    cr_assert_eq(clr_expr_slots(part, &read), 1);
    cr_assert_eq(clr_expr_eval(part, slots, &arena, &value, NULL), CLREC_OK);
    cr_assert_eq(value.integer, 7);
    clr_arena_free(&arena);
}
